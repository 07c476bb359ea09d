(import 'parts/paper.libsonnet')('rnn', 'graph')
