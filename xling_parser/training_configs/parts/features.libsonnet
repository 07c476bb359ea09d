// The universal features that `fast` and `accurate` read where FEATS has them. A bare name is its other values.
local values = {
  Animacy: ['Anim'],
  Case: ['Nom', 'Acc', 'Gen', 'Dat', 'Ins', 'Loc', 'Par', 'Voc', 'Erg', 'Abs'],
  Definite: ['Def', 'Cons'],
  Degree: ['Cmp'],
  Gender: ['Masc', 'Fem', 'Neut'],
  Mood: ['Imp'],
  NumType: ['Ord'],
  Number: ['Sing', 'Plur'],
  Person: ['1', '2', '3'],
  Polarity: ['Neg'],
  PronType: ['Prs', 'Rel', 'Int', 'Dem', 'Art'],
  VerbForm: ['Fin', 'Inf', 'Part', 'Conv', 'Vnoun', 'Ger'],
  Voice: ['Pass'],
};

[name + '=' + value for name in std.objectFields(values) for value in values[name]]
+ ['Case', 'Foreign', 'Mood', 'PartType', 'Person[psor]', 'Poss', 'PronType', 'Reflex', 'Tense']
