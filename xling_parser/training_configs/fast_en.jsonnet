(import 'parts/conditioned.libsonnet').fast(relinearize=0.85, epochs=40, temperatures=[1.3, 1.4])
