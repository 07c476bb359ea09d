// `accurate` without five of its languages, to measure it on languages that it has not seen.
(import '../accurate.jsonnet') + (import '../parts/sources.libsonnet')(leave_out=['gd', 'ka', 'mr', 'mt', 'vi'])
