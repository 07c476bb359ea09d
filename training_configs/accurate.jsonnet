(import 'parts/conditioned.libsonnet').accurate(relinearize=0.4, epochs=20) + (import 'parts/sources.libsonnet')()
