// `fast-en` with neither re-linearised trees nor a profile. One order takes fewer epochs to learn.
(import '../parts/conditioned.libsonnet').fast(relinearize=0, epochs=10, temperatures=[1, 1])
+ { model+: { reads_profile: false } }
