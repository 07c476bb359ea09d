(import 'parts/conditioned.libsonnet').accurate(relinearize=0.8, epochs=20, temperatures=[1.5, 1.55])
