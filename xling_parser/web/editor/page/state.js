// The sentence on the page, and the calls that change it, which are made one at a time and in order.

import { ask, change } from "./api.js";
import { toast } from "./dom.js";

export const state = {
  sentence: null,
  selected: 1,
  // While a head is being chosen, the ID of the word that would become it.
  candidate: null,
  // The old state of each word that the parser changed after the last correction.
  moved: new Map(),
  undoable: [],
  redoable: [],
  labels: [],
  isLoaded: false,
  // Whether the mouse is at work on the tree, and not the keyboard.
  isPointing: false,
};

export const changes = new EventTarget();
export const announce = (name) => changes.dispatchEvent(new Event(name));
export const selectedWord = () => state.sentence.words[state.selected - 1];
export const isDoubtful = (word) => word.doubtfulArc || word.doubtfulTag;

let queue = Promise.resolve(), pending = 0;
// Counts the times that other words came onto the page.
let turn = 0;

/** Run `work` after the calls before it, unless the words that it was meant for have gone by then. */
function enqueue(work, { needsSameWords = true } = {}) {
  const meantFor = turn;
  pending += 1;
  document.body.setAttribute("aria-busy", true);
  const result = queue.then(async () => {
    try {
      if (!needsSameWords || turn === meantFor) await work();
    } catch (failure) {
      if (failure.kind === "conflict") await reopen();
      throw failure;
    } finally {
      document.body.setAttribute("aria-busy", --pending > 0);
    }
  });
  queue = result.catch(() => {});
  return result;
}

function show(sentence, { edited = null, isSame = false } = {}) {
  const old = state.sentence;
  const forms = (each) => JSON.stringify(each?.words.map((word) => word.form));
  const hasSameWords = isSame && forms(old) === forms(sentence);
  state.moved = hasSameWords && sentence ? movedWords(old, sentence, edited) : new Map();
  if (!hasSameWords) turn += 1;
  if (!isSame) state.isPointing = false;
  // A sentence's first change can give it another name.
  const keepsSelection = edited != null || hasSameWords || (isSame && old?.name === sentence?.name);
  if (sentence && !keepsSelection) state.selected = sentence.words.find(isDoubtful)?.id ?? 1;
  state.selected = Math.min(state.selected, sentence?.words.length ?? 1);
  Object.assign(state, { sentence, candidate: null, isLoaded: true });
  announce("sentence");
}

function movedWords(old, sentence, edited) {
  const moved = new Map();
  for (const word of sentence.words) {
    const before = { ...old.words[word.id - 1] };
    // What the annotator set has not been moved by the parser.
    if (word.id === edited) for (const field of word.locked) before[field] = word[field];
    if (["head", "deprel", "upos"].some((field) => before[field] !== word[field])) moved.set(word.id, before);
  }
  return moved;
}

async function record(name, request, options) {
  const reply = await change(name, request);
  state.undoable.push(reply.step);
  state.redoable = [];
  show(reply.sentence, options);
  announce("file");
}

async function travel(from, to) {
  if (!state[from].length) return;
  try {
    const reply = await change("undo", { step: state[from].at(-1) });
    state[from].pop();
    state[to].push(reply.step);
    show(reply.sentence, { isSame: true });
    announce("file");
  } catch (failure) {
    if (failure.kind === "conflict" || failure.kind === "refusal") state[from] = [];
    throw failure;
  }
}

async function reopen() {
  show((await ask("reopen", { name: state.sentence?.name ?? "" })).sentence);
}

const key = () => state.sentence.key;
const anyWords = { needsSameWords: false };

export const actions = {
  edit(action, details = {}) {
    const edit = { action, word: state.selected, ...details };
    return enqueue(() => record("edit", { key: key(), edit }, { edited: edit.word, isSame: true }));
  },
  splitSentence(word = state.selected) {
    return enqueue(() => record("split-sentence", { key: key(), word }));
  },
  joinSentences: (side) => enqueue(() => record("join-sentences", { key: key(), side })),
  accept: () => enqueue(() => record("accept", { key: key() })),
  remove: (target) => enqueue(() => record("remove", { key: target }), anyWords),
  addText: (text) => enqueue(() => record("add-text", { text }), anyWords),
  skip: () => enqueue(async () => show((await ask("skip", { key: key() })).sentence)),
  next: (unskip = false) => enqueue(async () => show((await ask("next", { unskip })).sentence), anyWords),
  open: (target) => enqueue(async () => show((await ask("open", { key: target })).sentence), anyWords),
  undo: () => enqueue(() => travel("undoable", "redoable"), anyWords),
  redo: () => enqueue(() => travel("redoable", "undoable"), anyWords),
  /** The server has said that the sentence with this key is no longer as shown. */
  noticeStale(stale) {
    if (pending || state.sentence?.key !== stale) return;
    toast("This sentence was changed in another tab or program. Here it is as it stands now.");
    enqueue(reopen);
  },
};

export function select(id) {
  state.selected = Math.max(1, Math.min(id, state.sentence.words.length));
  state.candidate = null;
  announce("selection");
}

export function propose(candidate) {
  state.candidate = candidate;
  announce("candidate");
}
