(import 'parts/conditioned.libsonnet').fast(relinearize=0.85, epochs=40, temperatures=[1.25, 1.4])
