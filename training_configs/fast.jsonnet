(import 'parts/conditioned.libsonnet').fast(relinearize=0.4, epochs=16, temperatures=[1.15, 1.15]) + (import 'parts/sources.libsonnet')()
