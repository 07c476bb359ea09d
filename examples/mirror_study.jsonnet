{
  environment: { LEXICON: 'none' },
  treebanks: { folders: ['ud-2.2'] },
  models: [
    { name: 'mirror', label: 'Mirror-Graph', config: 'mirror_graph.jsonnet', baseline: 'selfatt_graph' },
    { name: 'selfatt_graph', config: '../training_configs/selfatt_graph.jsonnet' },
  ],
}
