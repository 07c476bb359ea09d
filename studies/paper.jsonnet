// The study of Ahmad et al. (2019), with a few further rows. docs/study.md describes the fields.
local configs = std.resolvePath(std.thisFile, '../training_configs/');
local model(name, label, config=name) = { name: name, label: label, config: configs + config + '.jsonnet' };
// A multilingual backbone reads Chinese and Japanese as well as it reads the rest, so it needs no twin.
local over_backbone = { environment: { LEXICON: 'backbone' }, twin: false };

{
  source: 'en',
  seeds: [1, 2, 3],
  treebanks: { folders: ['ud-2.2'], substitutes: ['ud-2.2-substitutes'], languages: 'paper' },
  tag_only: ['zh', 'ja'],

  models: [
    model('selfatt_graph', 'SelfAtt-Graph'),
    model('rnn_graph', 'RNN-Graph'),
    model('selfatt_stack', 'SelfAtt-Stack'),
    model('rnn_stack', 'RNN-Stack'),
    model('signed', 'SelfAtt-Relative+Dir', 'ablations/signed'),
    model('absolute', 'SelfAtt-Absolute', 'ablations/absolute'),
    model('no_positions', 'SelfAtt-NoPosi', 'ablations/no_positions'),
    model('conditioned', 'Order-conditioned', 'fast_en') { baseline: 'selfatt_graph' },
    model('selfatt_backbone', 'SelfAtt-Graph, backbone', 'selfatt_graph') + over_backbone
    + { baseline: 'rnn_backbone' },
    model('rnn_backbone', 'RNN-Graph, backbone', 'rnn_graph') + over_backbone + { baseline: 'rnn_graph' },
    model('paper_size', 'SelfAtt-Graph, paper size', 'selfatt_graph') {
      environment: { SIZE: 'paper' },
      // A tenth of the paper's.
      overrides: { trainer: { num_epochs: 100 } },
      seeds: [1],
      baseline: 'selfatt_graph',
    },
  ],

  transfer_model: model('transfer', 'SelfAtt-Graph, tags only', 'selfatt_graph') {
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
