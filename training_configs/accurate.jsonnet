(import 'parts/conditioned.libsonnet').accurate(relinearize=0.3, epochs=7, temperatures=[1.25, 1.2], fallback='fast')
+ (import 'parts/sources.libsonnet')()
