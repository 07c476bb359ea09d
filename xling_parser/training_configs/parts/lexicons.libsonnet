// The sources of frozen word vectors. Revisions are fixed, as a model only knows the vectors it learnt from.
local environment = import 'environment.libsonnet';

{
  subword: {
    type: 'subword',
    model: 'sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2',
    revision: 'e8f8c211226b894fcb81acc59f3b34ba3efd5f42',
    dim: 384,
  },
  aligned: {
    type: 'aligned',
    vectors: if environment.vectors != '' then environment.vectors
    else error 'LEXICON=aligned needs VECTORS, such as vectors/wiki.{lang}.align.vec',
    dim: 300,
  },
  backbone: {
    type: 'backbone',
    model: 'FacebookAI/xlm-roberta-base',
    revision: 'e73636d4f797dec63c3081bb6ed5c7b0bb3f2089',
    layers: [6, 7, 8],
    dim: 768,
  },
  none: null,
}
