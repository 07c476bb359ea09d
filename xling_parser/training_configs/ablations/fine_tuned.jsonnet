// The usual way to parse a small treebank, for comparing with `xling adapt`: a new tagger and parser over
// XLM-R, all trained together on TRAIN_DATA alone.
local base = (import '../parts/conditioned.libsonnet').accurate(relinearize=0, epochs=15, temperatures=[1, 1]);

base {
  model+: {
    fine_tune: true,
    reads_profile: false,
    reordered_text: 0,
    rereads_tags: false,
    inputs: { tag_dim: 256, add: true, word_dropout: 0.1, feature_dropout: 0.3, sentence_tag_dropout: 1 },
  },
  data_loader+: { batch_sampler+: { words: 250 } },
  trainer+: { optimizer+: { lr: 2e-3 }, learning_rate_scheduler+: { warmup_steps: 15 } },
}
