// `fast` without five of its languages, to measure it on languages that it has not seen.
(import '../fast.jsonnet') + (import '../parts/sources.libsonnet')(leave_out=['gd', 'ka', 'mr', 'mt', 'vi'])
