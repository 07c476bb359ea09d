// What UD's tags and relations mean, in a few words each.

export const TAGS = {
  NOUN: "noun", VERB: "verb", ADJ: "adjective", ADV: "adverb", PROPN: "proper noun", PRON: "pronoun",
  DET: "determiner", ADP: "preposition or postposition", AUX: "auxiliary or copula", NUM: "numeral",
  CCONJ: "coordinating conjunction", SCONJ: "subordinating conjunction", PART: "particle",
  INTJ: "interjection", PUNCT: "punctuation", SYM: "symbol", X: "other, or foreign",
};

export const RELATIONS = {
  acl: "clause that modifies a noun", advcl: "adverbial clause", advmod: "adverb as modifier",
  amod: "adjective as modifier", appos: "apposition", aux: "auxiliary", case: "adposition or case marker",
  cc: "coordinating conjunction", ccomp: "complement clause", clf: "classifier", compound: "part of a compound",
  conj: "later conjunct", cop: "copula", csubj: "clause as subject", dep: "unspecified", det: "determiner",
  discourse: "discourse word", dislocated: "fronted or postposed topic", expl: "expletive",
  fixed: "part of a fixed expression", flat: "part of a name or headless phrase",
  goeswith: "piece of a wrongly split word", iobj: "indirect object", list: "item of a list",
  mark: "subordinator", nmod: "nominal that modifies a nominal", nsubj: "subject", nummod: "number as modifier",
  obj: "object", obl: "oblique nominal", orphan: "dependent of an elided word", parataxis: "side-by-side clause",
  punct: "punctuation", reparandum: "corrected disfluency", root: "head of the sentence",
  vocative: "person addressed", xcomp: "complement with a shared subject",
};

export const meaningOf = (label) => RELATIONS[label.split(":")[0]] ?? "";

/** Options for the picker: the likely tags first, then the rest. */
export function tagOptions(likely = []) {
  const names = new Set([...likely.map((tag) => tag.upos), ...Object.keys(TAGS)]);
  return [...names].map((upos) => ({
    value: upos, meaning: TAGS[upos], probability: likely.find((tag) => tag.upos === upos)?.probability,
  }));
}
