// Data, batches and the optimiser: what every config has besides its model.
local environment = import 'environment.libsonnet';

// `orthogonal` is a pattern for the weights that Muon trains; without it, AdamW trains them all.
function(model, epochs, rate, batch_words, weight_decay=0.01, orthogonal=null) {
  dataset_reader: { type: 'xling_conllu', for_training: true },
  validation_dataset_reader: { type: 'xling_conllu' },
  train_data_path: environment.train_data,
  [if environment.dev_data != '' then 'validation_data_path']: environment.dev_data,
  datasets_for_vocab_creation: ['train'],
  model: model,
  data_loader: { batch_sampler: { type: 'xling_words', words: batch_words } },
  validation_data_loader: { batch_size: 2048 },
  trainer: {
    num_epochs: epochs,
    optimizer: { type: 'adamw', lr: rate, betas: [0.9, 0.98], weight_decay: weight_decay } + (
      if orthogonal == null then {}
      else { type: 'xling_muon', parameter_groups: [[[orthogonal], { orthogonal: true }]] }
    ),
    learning_rate_scheduler: { type: 'linear_with_warmup', warmup_steps: if orthogonal == null then 200 else 40 },
    grad_norm: 5.0,
    validation_metric: '+paper_las',
    checkpointer: { keep_most_recent_by_count: 1 },
    // They run a batch twice and expect the same result, which dropped words do not give.
    run_confidence_checks: false,
  },
}
