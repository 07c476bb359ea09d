(import 'parts/conditioned.libsonnet').fast(relinearize=0.85, epochs=40, temperatures=[1, 1])
