(import 'parts/conditioned.libsonnet').accurate(relinearize=0.75, epochs=16)
