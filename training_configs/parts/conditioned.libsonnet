// The order-conditioned parsers, which learn from re-linearised trees. `relinearize` is their share.
local lexicons = import 'lexicons.libsonnet';
local training = import 'training.libsonnet';

local model(relinearize) = { type: 'xling_graph', reads_profile: true, examples: { relinearize: relinearize } };
// Fitted on languages that the model has not seen, by `benchmarks.calibration`. Training does not use them.
local calibration(temperatures) = { head_temperature: temperatures[0], label_temperature: temperatures[1] };
local bilstm(input, hidden, layers) =
  { type: 'lstm', bidirectional: true, input_size: input, hidden_size: hidden, num_layers: layers };

{
  fast(relinearize, epochs, temperatures): training(model(relinearize) + {
    inputs: { tag_dim: 32 },
    encoder: bilstm(32, 48, 2),
    decoder: { type: 'directed', arc_dim: 32, label_dim: 48 } + calibration(temperatures),
  }, epochs=epochs, rate=8e-3, batch_words=1500),

  accurate(relinearize, epochs, temperatures): training(model(relinearize) + {
    lexicon: lexicons.backbone,
    tags_words: true,
    inputs: {
      tag_dim: 192,
      add: true,
      word_dropout: 0.1,
      feature_dropout: 0.3,
      tag_dropout: 0.05,
      sentence_tag_dropout: 0.3,
      sentence_word_dropout: 0.1,
      sentence_word_noise: 0.15,
    },
    encoder: {
      type: 'xling_self_attention',
      positions: 'signed',
      root_first: true,
      input_dim: 192,
      layers: 4,
      heads: 6,
      head_dim: 32,
      feedforward_dim: 384,
    },
    decoder: { type: 'directed', arc_dim: 96, label_dim: 192 } + calibration(temperatures),
  }, epochs=epochs, rate=2e-3, batch_words=1000, weight_decay=0.1) + {
    // With `model.fine_tune`, the rate of a new network would wipe out what the backbone knows.
    trainer+: { optimizer+: { parameter_groups: [[['^tuned[.]'], { lr: 2e-5 }]] } },
  },
}
