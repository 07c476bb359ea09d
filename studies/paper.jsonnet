// The study of Ahmad et al. (2019), with a few further rows. docs/study.md describes the fields.
local configs = std.resolvePath(std.thisFile, '../training_configs/');
local model(name, config=name, label='') = { name: name, config: configs + config + '.jsonnet', label: label };
local epochs(count) = { trainer: { num_epochs: count } };
// A multilingual backbone reads Chinese and Japanese as well as it reads the rest, so it needs no twin.
local over_backbone = { environment: { LEXICON: 'backbone' }, twin: false, overrides: epochs(4) };
// Muon in large batches stands in for the paper's 1,000 epochs of Adam. These rows want a GPU.
local at_paper_size = {
  environment: { SIZE: 'paper' },
  overrides: epochs(50) {
    model: { inputs: { tag_dropout: 0.1, word_dropout: 0.1, feature_dropout: 0.25 } },
    data_loader: { batch_sampler: { words: 5000 } },
    trainer+: {
      optimizer: {
        type: 'xling_muon',
        lr: 3e-3,
        betas: [0.9, 0.98],
        eps: null,
        weight_decay: 0.2,
        parameter_groups: [[['encoder.*weight', '_projection[.]weight'], { orthogonal: true }]],
      },
      learning_rate_scheduler: { warmup_steps: 100 },
    },
  },
  twin_overrides: epochs(15) { model: { word_swaps: null } },
};
// Beam search on the dev file would add a quarter to each epoch, so the last epoch is kept.
local stack_pointer = {
  seeds: [1, 2],
  overrides: { validation_data_path: null, model: { decoder: { beam_size: 16 } } },
};
// The paper's LSTM drops recurrent connections, which no fused kernel can.
local fused_lstm = {
  type: 'xling_bilstm',
  dropout: 0.33,
  recurrent_dropout_probability: null,
  layer_dropout_probability: null,
  use_highway: null,
};

{
  // Swaps help the graph models a little abroad, and cost the source language. Only the subword table has them.
  local lexicon = ({ LEXICON: 'subword' } + $.environment).LEXICON,
  local swapping = { overrides+: { model+: { word_swaps: if lexicon == 'subword' then 0.5 } } },

  source: 'en',
  environment: {},
  seeds: [1, 2, 3],
  treebanks: { folders: ['ud-2.2'], substitutes: ['ud-2.2-substitutes'], languages: 'paper' },
  tag_only: ['zh', 'ja'],
  twin_overrides: epochs(3) { model: { word_swaps: null } },

  models: [
    model('selfatt_graph') { baseline: 'rnn_graph' } + swapping,
    model('rnn_graph') + swapping,
    model('selfatt_stack') + stack_pointer,
    model('rnn_stack') + stack_pointer,
    model('signed', 'ablations/signed') + swapping,
    model('absolute', 'ablations/absolute') + swapping,
    // Without positions there is little to learn.
    model('no_positions', 'ablations/no_positions') { overrides: epochs(3) } + swapping,
    model('conditioned', 'fast_en', 'Order-conditioned') { baseline: 'selfatt_graph' },
    model('selfatt_backbone', 'selfatt_graph', 'SelfAtt-Graph, backbone') + over_backbone
    + { baseline: 'rnn_backbone' },
    model('rnn_backbone', 'rnn_graph', 'RNN-Graph, backbone') + over_backbone + { baseline: 'rnn_graph' },
    model('paper_size', 'selfatt_graph', 'SelfAtt-Graph, paper size') + at_paper_size + swapping
    + { stands_for: 'selfatt_graph', baseline: 'rnn_paper_size' },
    model('rnn_paper_size', 'rnn_graph', 'RNN-Graph, paper size') + at_paper_size + swapping
    + { stands_for: 'rnn_graph', baseline: 'rnn_graph', overrides+: { model+: { encoder: fused_lstm } } },
  ],

  transfer_model: model('transfer', 'selfatt_graph', 'SelfAtt-Graph, tags only') {
    environment: { LEXICON: 'none' },
    // Every source gets about as many words as the smallest have, so that size is not taken for order.
    overrides: {
      dataset_reader: { words_per_file: 7000 },
      trainer: { num_epochs: 40, learning_rate_scheduler: { warmup_steps: 40 } },
    },
    seeds: [1],
  },
  transfer_treebanks: {
    folders: ['ud-2.16'],
    languages: {
      de: ['UD_German-GSD'],
      en: ['UD_English-EWT'],
      fi: ['UD_Finnish-TDT'],
      fr: ['UD_French-GSD'],
      he: ['UD_Hebrew-HTB', 'UD_Hebrew-IAHLTwiki'],
      hu: ['UD_Hungarian-Szeged'],
      ja: ['UD_Japanese-GSD'],
      ta: ['UD_Tamil-TTB'],
      tr: ['UD_Turkish-IMST'],
      vi: ['UD_Vietnamese-VTB'],
    },
  },
}
