(import 'parts/conditioned.libsonnet').accurate(relinearize=0.8, epochs=18, temperatures=[1.6, 1.55], fallback='fast-en')
