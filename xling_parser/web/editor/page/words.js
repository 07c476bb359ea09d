// The word list, in which the commonest words of the text are tagged.

import { ask, change } from "./api.js";
import { byId, counted, element, isolated } from "./dom.js";
import { TAGS, tagOptions } from "./glossary.js";
import { openPicker } from "./picker.js";
import { announce } from "./state.js";

const BATCH = 100;
let words = [], wanted = BATCH, current = 0;

export const wordsView = {
  async show() {
    ({ words } = await ask("words", { count: wanted }));
    byId("word-rows").replaceChildren(...words.map(row));
    byId("no-words").hidden = words.length > 0;
    byId("more-words").hidden = words.length < wanted;
    renderTotal();
    focus(current);
  },
  onKey(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    focus(current + step);
    event.preventDefault();
  },
};

function focus(place) {
  current = Math.max(0, Math.min(place, words.length - 1));
  byId("word-rows").children[current]?.querySelector(".add").focus();
}

function row(word, place) {
  const pick = (event) => {
    current = place;
    openPicker({
      anchor: event.currentTarget, title: ["Tag of ", isolated(word.form)], options: tagOptions(),
      submit: (tag) => {
        focus(place + 1);
        return setTag(place, tag, true);
      },
    });
  };
  return element("tr", {},
    element("th", { scope: "row" }, isolated(word.form)),
    element("td", { class: "number muted" }, word.frequency.toLocaleString("en")),
    element("td", { class: "tags" },
      word.tags.map((tag) => element("button", { class: "chip", title: `${TAGS[tag]}. Click to remove.`,
        click: () => setTag(place, tag, false).then(() => focus(place)) }, tag, " ×")),
      element("button", { class: ["add", word.tags.length && "quiet"], click: pick }, word.tags.length ? "+ another" : "Tag")),
    element("td", { class: "wide example" }, element("div", { dir: "auto" }, word.before, element("mark", {}, word.written), word.after)));
}

async function setTag(place, tag, isWanted) {
  const word = words[place];
  ({ tags: word.tags } = await change("tag-word", { form: word.form, tag, isWanted }));
  const old = byId("word-rows").children[place], hadFocus = old.contains(document.activeElement);
  old.replaceWith(row(word, place));
  if (hadFocus) focus(place);
  renderTotal();
  announce("file");
}

function renderTotal() {
  const tagged = words.filter((word) => word.tags.length);
  const share = tagged.reduce((sum, word) => sum + word.share, 0);
  byId("words-tagged").textContent = tagged.length ? `${counted(tagged.length, "word")} tagged: ${Math.round(100 * share)}% of the text` : "";
}

byId("more-words").addEventListener("click", () => {
  current = words.length;
  wanted += BATCH;
  wordsView.show();
});
