// `accurate-en` over the backbone as it comes, whose vectors are computed once: quick enough for a CPU.
(import '../accurate_en.jsonnet') + { model+: { update_rank: 0 } }
