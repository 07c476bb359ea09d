(import 'parts/conditioned.libsonnet').accurate(relinearize=0.4, epochs=8, temperatures=[1.2, 1.2]) + (import 'parts/sources.libsonnet')()
