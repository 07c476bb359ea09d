// SelfAtt-Graph with another encoder.
local base = import '../training_configs/selfatt_graph.jsonnet';

base {
  model+: {
    encoder: { type: 'mirror_convolution', input_dim: base.model.encoder.input_dim, layers: 4, reach: 3 },
  },
}
