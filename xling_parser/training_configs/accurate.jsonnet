local conditioned = import 'parts/conditioned.libsonnet';

conditioned.accurate(relinearize=0.5, epochs=9, temperatures=[1.25, 1.2], fallback='fast')
+ conditioned.with_features + (import 'parts/sources.libsonnet')()
