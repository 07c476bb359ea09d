(import 'parts/conditioned.libsonnet').accurate(relinearize=0.4, epochs=8, temperatures=[1, 1]) + (import 'parts/sources.libsonnet')()
