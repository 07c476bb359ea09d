(import 'parts/conditioned.libsonnet').fast(relinearize=0.4, epochs=20) + (import 'parts/sources.libsonnet')()
