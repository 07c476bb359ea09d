// `accurate`, trained further on TRAIN_DATA, with the character n-grams and the rates of `xling adapt`.
local training = import 'parts/training.libsonnet';

training({ type: 'xling_continued', start: 'accurate' }, epochs=30, rate=4e-4, batch_words=250, weight_decay=0) + {
  dataset_reader+: { counts_forms: true },
  trainer+: {
    optimizer+: {
      parameter_groups: [
        [['^network[.]spelling'], { lr: 3e-2 }],
        [['^network[.](tagger|decoder[.]label_output|inputs[.](tags|cues))'], { lr: 1e-3 }],
      ],
    },
    learning_rate_scheduler+: { warmup_steps: 10 },
  },
}
