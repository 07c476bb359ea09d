// `accurate`, trained further on TRAIN_DATA, with the character n-grams and rates like those of `xling adapt`.
local training = import 'parts/training.libsonnet';

training({ type: 'xling_continued', start: 'accurate' }, epochs=30, rate=2e-4, batch_words=250, weight_decay=0) + {
  dataset_reader+: { counts_forms: true },
  trainer+: {
    optimizer+: {
      parameter_groups: [
        [['^network[.]spelling'], { lr: 1e-2 }],
        [['^network[.](tagger|decoder[.]label_output|inputs[.](tags|cues))'], { lr: 5e-4 }],
      ],
    },
    learning_rate_scheduler+: { warmup_steps: 10 },
  },
}
