local conditioned = import 'parts/conditioned.libsonnet';

conditioned.accurate(relinearize=0.15, epochs=8, temperatures=[1.25, 1.2], fallback='fast')
+ conditioned.with_features + (import 'parts/sources.libsonnet') + {
  model+: {
    // The backbone keeps the updates that it has, so its vectors are computed once and a CPU suffices.
    // With `update_rank: 4` they are learnt afresh, which wants a GPU.
    update_rank: 0,
    updates_from: 'accurate',
    lexicon+: { pool_after: 5 },
    decoder+: { unfamiliar: 2.2 },
    reads_cues: true,
    rereads_tags: false,
    bfloat16: true,
    inputs+: {
      feature_dropout: 0.2,
      sentence_tag_dropout: 0.5,
      partly_tagged: 0.25,
      sentence_word_dropout: 0.2,
      sentence_cue_dropout: 0.2,
    },
  },
  data_loader+: { batch_sampler+: { words: 3000 } },
  trainer+: { optimizer+: { lr: 4e-3 } },
}
