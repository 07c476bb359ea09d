local conditioned = import 'parts/conditioned.libsonnet';

conditioned.fast(relinearize=0.4, epochs=20, temperatures=[1.1, 1.05])
+ conditioned.with_features + (import 'parts/sources.libsonnet')()
