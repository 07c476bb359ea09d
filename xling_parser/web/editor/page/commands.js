// All that can be done to a sentence, each with its key. Buttons, keys and the help all come from this table.

import { byId, element, isolated } from "./dom.js";
import { meaningOf, tagOptions } from "./glossary.js";
import { openPicker } from "./picker.js";
import { actions, isDoubtful, propose, select, selectedWord, state } from "./state.js";
import { columnOf, tokensOf } from "./tree.js";

export const COMMANDS = {
  head: { key: "H", name: "Head", help: "Choose the head: arrows or its number, then Enter", run: () => propose(selectedWord().head || state.selected) },
  label: { key: "L", name: "Label", help: "Change the label", run: pickLabel },
  upos: { key: "T", name: "Tag", help: "Change the tag", run: pickTag },
  root: { key: "R", name: "Make root", help: "Make the word the root", run: () => actions.edit("arc", { head: 0 }) },
  lemma: { key: "E", name: "Lemma", help: "Change the lemma", run: () => type("lemma", "Lemma of ", "The dictionary form.") },
  feats: { key: "F", name: "Features", help: "Change the features", run: () => type("feats", "Features of ", "As in Case=Nom|Number=Sing, in any order.") },
  xpos: { key: "P", help: "Change XPOS, your own tag", run: () => type("xpos", "XPOS of ", "A tag of your own tagset.") },
  lock: { key: "K", name: "Lock", help: "Lock a word that is right, or unlock it", run: () => actions.edit(isLocked() ? "unlock" : "lock") },
  form: { key: "W", name: "Spelling", help: "Mend the spelling", run: () => type("form", "Spelling of ", "This changes the sentence’s text.") },
  split: { key: "S", name: "Split word", help: "Split the word", run: () => type("split", "Split ", "Put a space where it is to be cut.", selectedWord().form) },
  join: { key: "J", name: "Join to next", help: "Join the word and the next", run: () => actions.edit("join") },
  multiword: { key: "M", name: "Multiword", help: "Give the words of a multiword token", run: typeWordsOfToken },
  group: { key: "G", name: "Group", help: "Group two tokens as a multiword token, or ungroup", run: () => actions.edit(isInMultiword() ? "ungroup" : "group") },
  break: { key: "B", name: "Split sentence", help: "Start a new sentence at the word", run: () => actions.splitSentence() },
  merge: { key: "C", name: "Join sentences", help: "Join the sentence and a neighbour", run: () => pickNeighbour() },
  doubt: { key: "N", help: "Go to the next doubtful word", run: selectNextDoubtful },
  accept: { key: "A", help: "Accept the sentence", run: () => actions.accept() },
  skip: { key: "X", help: "Skip the sentence", run: () => actions.skip() },
  undo: { key: "Z", help: "Undo", run: () => actions.undo(), needsNoSentence: true },
  redo: { key: "Y", help: "Redo", run: () => actions.redo(), needsNoSentence: true },
};

export const isLocked = () => ["upos", "head", "deprel"].every((field) => selectedWord().locked.includes(field));
export const isInMultiword = () => selectedToken().size > 1;
export const headName = (head) => isolated(head ? state.sentence.words[head - 1].form : "the sentence");

/** The word's likely arcs and tags, in the order of the keys 1 to 4 and 5 to 8. */
export function choices() {
  const word = selectedWord();
  const isOwn = (arc) => arc.head === word.head && arc.deprel.split(":")[0] === word.deprel.split(":")[0];
  const arcs = word.arcs.map((arc) => (isOwn(arc) ? { ...arc, deprel: word.deprel, isCurrent: true } : arc));
  const tags = word.tags.map((tag) => ({ ...tag, isCurrent: tag.upos === word.upos }));
  const withCurrent = (options, current) =>
    (options.some((option) => option.isCurrent) ? options : [{ ...current, isCurrent: true }, ...options]).slice(0, 4);
  return {
    arcs: withCurrent(arcs, { head: word.head, deprel: word.deprel }).map((arc, place) =>
      ({ ...arc, key: String(1 + place), run: () => actions.edit("arc", { head: arc.head, value: arc.deprel }) })),
    tags: withCurrent(tags, { upos: word.upos }).map((tag, place) =>
      ({ ...tag, key: String(5 + place), run: () => actions.edit("upos", { value: tag.upos }) })),
  };
}

export function pickNeighbour(only = null, anchor = byId("text")) {
  const options = [
    { value: "After", side: 1, text: state.sentence.after }, { value: "Before", side: -1, text: state.sentence.before },
  ].filter(({ side, text }) => text && (only ?? side) === side).map((each) => ({ ...each, detail: isolated(each.text) }));
  openPicker({ anchor, title: "Join this sentence with", options, submit: (_, { side }) => actions.joinSentences(side) });
}

const selectedToken = () => tokensOf(state.sentence).find((token) => token.words.includes(selectedWord()));
const cellOf = (field) => columnOf(state.selected).querySelector(`.${field}`) ?? columnOf(state.selected).firstChild;

function pickLabel() {
  const word = selectedWord();
  const likely = choices().arcs.map((arc) => ({
    value: arc.deprel, meaning: meaningOf(arc.deprel), probability: arc.probability, head: arc.head,
    detail: element("span", {}, "of ", headName(arc.head)), isElsewhere: arc.head !== word.head,
  }));
  const rest = state.labels.filter((label) => !likely.some((arc) => arc.value === label && !arc.isElsewhere));
  openPicker({
    anchor: byId("tree").querySelector(`.label[data-word="${word.id}"]`),
    title: ["Label of ", isolated(word.form)],
    options: [...likely, ...rest.map((label) => ({ value: label, meaning: meaningOf(label) }))],
    isFree: true,
    submit: (value, { head }) => actions.edit("arc", { word: word.id, value, head }),
  });
}

function pickTag() {
  const word = selectedWord();
  openPicker({
    anchor: cellOf("upos"), title: ["Tag of ", isolated(word.form)], options: tagOptions(choices().tags),
    submit: (value) => actions.edit("upos", { word: word.id, value }),
  });
}

function type(action, title, help, value = selectedWord()[action], form = selectedWord().form) {
  const word = state.selected;
  openPicker({
    anchor: cellOf(action), title: [title, isolated(form)], help, value: value === "_" ? "" : value,
    submit: (typed) => actions.edit(action, { word, value: typed }),
  });
}

function typeWordsOfToken() {
  const token = selectedToken();
  const help = "With spaces between, as “de le” for French “du”. One word makes it a plain token.";
  type("multiword", "The words in ", help, token.words.map((word) => word.form).join(" "), token.form);
}

function selectNextDoubtful() {
  const doubtful = state.sentence.words.filter(isDoubtful);
  if (doubtful.length) select((doubtful.find((word) => word.id > state.selected) ?? doubtful[0]).id);
}
