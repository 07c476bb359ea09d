(import 'parts/paper.libsonnet')('rnn', 'stack')
