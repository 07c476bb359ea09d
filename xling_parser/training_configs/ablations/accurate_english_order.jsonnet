// `accurate_frozen` with neither re-linearised trees nor a profile. One order takes fewer epochs to learn.
(import '../parts/conditioned.libsonnet').accurate(relinearize=0, epochs=4, temperatures=[1, 1])
+ { model+: { reads_profile: false, update_rank: 0 } }
