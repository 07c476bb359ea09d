(import 'parts/conditioned.libsonnet').accurate(relinearize=0.7, epochs=20)
