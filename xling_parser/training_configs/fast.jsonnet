local conditioned = import 'parts/conditioned.libsonnet';

conditioned.fast(relinearize=0.3, epochs=8, temperatures=[1.1, 1.1])
+ conditioned.with_features + (import 'parts/sources.libsonnet')
