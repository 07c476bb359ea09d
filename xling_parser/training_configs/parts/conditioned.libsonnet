// The order-conditioned parsers, which learn from re-linearised trees. `relinearize` is their share.
local lexicons = import 'lexicons.libsonnet';
local training = import 'training.libsonnet';

local model(relinearize) =
  { type: 'xling_graph', reads_profile: true, examples: { relinearize: relinearize, relation_dropout: 0.1 } };
local hidden_matrices = '^network[.](encoder.*weight|decoder[.](arc|label)_(dependent|head))';
// The two matrices of a low-rank update.
local factor = '.*[.](up|down)[.]weight';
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
    update_rank: 4,
    reordered_text: 0.6,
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
      layers: 3,
      heads: 8,
      head_dim: 32,
      feedforward_dim: 384,
    },
    decoder: { type: 'directed', arc_dim: 96, label_dim: 192 } + calibration(temperatures),
  }, epochs=epochs, rate=5e-3, batch_words=3000, weight_decay=0.1, orthogonal=hidden_matrices) + {
    // The rate of a new network would wipe out what the backbone knows. The second is for `model.fine_tune`.
    local groups = [[['^tuned[.]' + factor], { lr: 2e-4 }], [['^tuned[.](?!%s)' % factor], { lr: 2e-5 }]],
    trainer+: { optimizer+: { parameter_groups+: groups } },
  },

  // Add this to a config. Many sentences lose their features, so that the model does as well without.
  with_features: {
    model+: { features: import 'features.libsonnet', inputs+: { flag_dropout: 0.1, sentence_flag_dropout: 0.35 } },
  },
}
