// `accurate` without five of its languages, to measure it on languages that it has not seen.
(import '../accurate.jsonnet') + (import '../parts/sources.libsonnet')(leave_out=['gd', 'ka', 'mr', 'mt', 'vi'])
// Export `left_out/fast` to this folder first: the shipped `fast` has seen them.
+ { model+: { fallback: 'runs/left-out-fast' } }
