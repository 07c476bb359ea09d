(import 'parts/conditioned.libsonnet').accurate(relinearize=0.8, epochs=14, temperatures=[1.75, 1.6], fallback='fast-en')
