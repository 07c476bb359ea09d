// Drawing a sentence: a column for each word, laid out by the browser in any script, and arcs above them.

import { byId, element, isolated, shape } from "./dom.js";
import { meaningOf, TAGS } from "./glossary.js";

const ROOT_ROOM = 38, LOWEST_ARC = 24, STEPS = { least: 11, most: 30 };

/** `moved` maps a word's ID to its old state, where the parser changed it. */
export function drawTree(sentence, moved) {
  const tree = byId("tree");
  const breached = new Set(sentence.breaches.map((breach) => breach.word));
  const hasXpos = sentence.words.some((word) => word.xpos !== "_");
  const row = element("div", { class: "tokens", dir: sentence.rightToLeft ? "rtl" : "ltr" },
    tokensOf(sentence).map((token) => element("div", { class: ["token", token.size > 1 && "multiword"] },
      token.size > 1 && element("button", { class: "range", "data-word": token.words[0].id,
        "data-opens": "multiword", tabindex: -1, title: "A multiword token" }, isolated(token.form)),
      token.words.map((word) => column(word, moved.get(word.id), hasXpos)))));
  tree.style.setProperty("--words", sentence.words.length);
  tree.replaceChildren(row);

  const origin = tree.getBoundingClientRect().left;
  const centres = [null, ...[...row.querySelectorAll(".word")].map((word) => {
    const { left, width } = word.getBoundingClientRect();
    return left + width / 2 - origin;
  })];
  const levels = arcLevels(sentence.words);
  const depth = Math.max(1, ...levels.values());
  const room = byId("tree-window").clientHeight - row.offsetHeight - ROOT_ROOM - LOWEST_ARC - 12;
  const step = Math.max(STEPS.least, Math.min(STEPS.most, room / Math.max(1, depth - 1)));
  const floor = ROOT_ROOM + LOWEST_ARC + (depth - 1) * step;

  const canvas = shape("svg", { width: row.offsetWidth, height: floor, "aria-hidden": true });
  const labels = sentence.words.map((word) => {
    const top = word.head ? floor - LOWEST_ARC - (levels.get(word.id) - 1) * step : 12;
    const to = centres[word.id];
    // Longer arcs leave from nearer the middle of their head, so that none cross there.
    const from = word.head ? centres[word.head] + Math.sign(to - centres[word.head]) *
      (4 + 16 / (1 + levels.get(word.id) / 2)) : to;
    const old = moved.get(word.id);
    const state = [
      word.locked.includes("head") && "locked", word.doubtfulArc && "doubtful", breached.has(word.id) && "breach",
      old && (old.head !== word.head || old.deprel !== word.deprel) && "moved",
    ];
    const line = word.head ? arcPath(from, to, top, floor) : `M${to} ${top}V${floor - 6}`;
    canvas.append(shape("g", { class: ["arc", ...state], "data-arc": word.id },
      shape("path", { class: "halo", d: line }), shape("path", { class: "line", d: line }),
      shape("path", { class: "tip", d: `M${to - 4} ${floor - 8}h8l-4 8z` })));
    const label = element("button", { class: ["label", ...state], "data-arc": word.id, "data-word": word.id,
      "data-opens": "label", tabindex: -1, title: meaningOf(word.deprel) }, word.deprel);
    // The label of a long arc stays near its word, where it can be seen without scrolling.
    label.style.left = `${to + Math.max(-170, Math.min(170, (from - to) / 2))}px`;
    label.style.top = `${top}px`;
    return label;
  });
  canvas.append(shape("path", { id: "pending-arc" }));
  tree.prepend(canvas, ...labels, element("button", { id: "root-target", "data-word": 0, tabindex: -1 },
    element("span", {}, "Make it the root of the sentence")));
}

/** The running text, whose words can be clicked, between the sentences around it. */
export function drawText(sentence, joinWith) {
  const neighbour = (text, side) => text && element("button", {
    class: "neighbour", tabindex: -1, title: `${text}\n\nThe sentence ${side < 0 ? "before" : "after"}. Click to join it to this one.`,
    click: (event) => joinWith(side, event.currentTarget),
  }, isolated(shortened(text, side)));
  const text = byId("text");
  text.dir = sentence.rightToLeft ? "rtl" : "ltr";
  text.classList.toggle("long", sentence.words.length > 30);
  text.replaceChildren(...[
    neighbour(sentence.before, -1),
    ...tokensOf(sentence).flatMap((token) => [
      element("span", { "data-word": token.words[0].id, "data-last": token.words.at(-1).id }, token.form),
      token.spaceAfter && " ",
    ]),
    neighbour(sentence.after, 1),
  ].filter(Boolean));
}

/** Mark the selected word, its arc and its head, or the word that may become its head. */
export function drawSelection(word, candidate) {
  for (const node of document.querySelectorAll("#tree .word, #tree [data-arc], #text span, #root-target")) {
    const first = Number(node.dataset.arc ?? node.dataset.word), last = Number(node.dataset.last ?? first);
    const holds = (id) => id != null && first <= id && id <= last;
    node.classList.toggle("selected", holds(word.id));
    node.classList.toggle("head", !node.dataset.arc && holds(candidate ?? word.head));
  }
  byId("sentence").classList.toggle("choosing", candidate != null);
  const [from, to] = [candidate, word.id].map((id) => id && centreOf(id));
  const floor = byId("tree").querySelector("svg").height.baseVal.value;
  const isArc = candidate != null && candidate !== word.id;
  const line = candidate === 0 ? `M${to} 24V${floor}` : isArc && arcPath(from, to, floor - 46, floor);
  byId("pending-arc").setAttribute("d", line || "");
}

export const columnOf = (id) => byId("tree").querySelector(`.word[data-word="${id}"]`);

export function tokensOf(sentence) {
  let next = 0;
  return sentence.tokens.map((token) => ({ ...token, words: sentence.words.slice(next, (next += token.size)) }));
}

function column(word, old, hasXpos) {
  const cell = (field, title, content, ...classes) => element("button", {
    class: [field, word.locked.includes(field) && "locked", word[field] === "_" && "blank",
      old && old[field] !== word[field] && "moved", ...classes],
    "data-opens": field, tabindex: -1, title,
  }, word[field] === "_" ? title.toLowerCase() : content);
  return element("div", { class: "word", "data-word": word.id },
    element("div", { class: "form", title: "Drag onto its head" }, isolated(word.form)),
    element("small", { class: "id" }, String(word.id)),
    cell("upos", TAGS[word.upos] ?? "Tag", word.upos, word.doubtfulTag && "doubtful"),
    hasXpos && cell("xpos", "XPOS", isolated(word.xpos)),
    cell("lemma", "Lemma", isolated(word.lemma)),
    cell("feats", "Features", word.feats.split("|").map((feature) => element("span", {}, feature))));
}

/** Each arc is one level above the highest shorter arc that it overlaps. */
function arcLevels(words) {
  const levels = new Map(), heights = new Array(words.length + 1).fill(0);
  const length = (word) => Math.abs(word.head - word.id);
  for (const word of words.filter((each) => each.head).sort((a, b) => length(a) - length(b))) {
    const start = Math.min(word.id, word.head), stop = Math.max(word.id, word.head);
    levels.set(word.id, 1 + Math.max(...heights.slice(start, stop)));
    heights.fill(levels.get(word.id), start, stop);
  }
  return levels;
}

function arcPath(from, to, top, floor) {
  const radius = Math.min(14, Math.abs(to - from) / 2), turn = Math.sign(to - from) * radius;
  return `M${from} ${floor}V${top + radius}q0 ${-radius} ${turn} ${-radius}` +
    `H${to - turn}q${turn} 0 ${turn} ${radius}V${floor - 6}`;
}

function centreOf(id) {
  const { left, width } = columnOf(id).getBoundingClientRect();
  return left + width / 2 - byId("tree").getBoundingClientRect().left;
}

function shortened(text, side) {
  const characters = [...new Intl.Segmenter().segment(text)].map((part) => part.segment);
  if (characters.length <= 36) return text;
  return side < 0 ? `…${characters.slice(-32).join("").replace(/^\S* /, " ")}`
    : `${characters.slice(0, 32).join("").replace(/ \S*$/, " ")}…`;
}
