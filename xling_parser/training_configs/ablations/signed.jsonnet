(import '../parts/paper.libsonnet')('self_attention', 'graph', positions='signed')
