// The order-conditioned parsers, which learn from re-linearised trees. `relinearize` is their share.
local lexicons = import 'lexicons.libsonnet';
local training = import 'training.libsonnet';

local model(relinearize) =
  { type: 'xling_graph', reads_profile: true, examples: { relinearize: relinearize, relation_dropout: 0.1 } };
local hidden_matrices = '^network[.](encoder.*weight|decoder[.](arc|label)_(dependent|head))';
// Fitted on languages that the model has not seen, by `benchmarks.calibration`. Training does not use them.
local calibration(temperatures) = { head_temperature: temperatures[0], label_temperature: temperatures[1] };

{
  fast(relinearize, epochs, temperatures): training(model(relinearize) + {
    inputs: { tag_dim: 32 },
    encoder: { type: 'xling_bilstm', input_size: 32, hidden_size: 48, num_layers: 2 },
    decoder: { type: 'directed', arc_dim: 32, label_dim: 48 } + calibration(temperatures),
  }, epochs=epochs, rate=8e-3, batch_words=1500),

  accurate(relinearize, epochs, temperatures, fallback=null): training(model(relinearize) + {
    lexicon: lexicons.backbone,
    tags_words: true,
    fallback: fallback,
    inputs: {
      tag_dim: 256,
      add: true,
      word_dropout: 0.1,
      feature_dropout: 0.3,
      tag_dropout: 0.05,
      sentence_tag_dropout: 0.3,
      sentence_word_dropout: 0.15,
      sentence_word_noise: 0.15,
    },
    encoder: {
      type: 'xling_self_attention',
      positions: 'signed',
      root_first: true,
      input_dim: 256,
      layers: 4,
      heads: 8,
      head_dim: 32,
      feedforward_dim: 384,
    },
    decoder: { type: 'directed', arc_dim: 96, label_dim: 192 } + calibration(temperatures),
  }, epochs=epochs, rate=5e-3, batch_words=3000, weight_decay=0.1, orthogonal=hidden_matrices) + {
    // With `model.fine_tune`, the rate of a new network would wipe out what the backbone knows.
    trainer+: { optimizer+: { parameter_groups+: [[['^tuned[.]'], { lr: 2e-5 }]] } },
  },
}
