// The view in which a tree is corrected.

import { choices, COMMANDS, headName, isInMultiword, isLocked, pickNeighbour } from "./commands.js";
import { byId, counted, element, isolated, percent } from "./dom.js";
import { TAGS } from "./glossary.js";
import { listenToMouse, onTreeKey } from "./input.js";
import { actions, changes, isDoubtful, select, selectedWord, state } from "./state.js";
import { columnOf, drawSelection, drawText, drawTree } from "./tree.js";

const STATES = { new: "Suggested", draft: "Draft", accepted: "Accepted" };

export const annotateView = { onKey: onTreeKey, show: render };

function render() {
  const { sentence } = state;
  byId("sentence").hidden = byId("inspector").hidden = !sentence;
  byId("finished").hidden = Boolean(sentence) || !state.isLoaded;
  for (const [name, steps] of [["undo", state.undoable], ["redo", state.redoable]]) {
    for (const button of document.querySelectorAll(`[data-command=${name}]`)) button.disabled = !steps.length;
  }
  renderBreaches(sentence?.breaches ?? []);
  if (!sentence || byId("annotate").hidden) return;
  byId("sentence-name").textContent = `Sentence ${sentence.name}`;
  byId("sentence-state").textContent = STATES[sentence.state];
  byId("sentence-state").dataset.state = sentence.state;
  byId("accept-text").textContent = sentence.state === "accepted" ? "Next sentence"
    : sentence.breaches.length ? "Accept anyway" : "Accept";
  const view = byId("tree-window"), { scrollLeft, scrollTop } = view;
  view.dir = sentence.rightToLeft ? "rtl" : "ltr";
  drawText(sentence, pickNeighbour);
  drawTree(sentence, state.moved);
  view.scrollTo(scrollLeft, scrollTop);
  renderSelection();
}

function renderSelection() {
  renderCandidate();
  const word = selectedWord(), { arcs, tags } = choices();
  byId("selected-form").textContent = word.form;
  byId("arc-choices").replaceChildren(...arcs.map((arc) =>
    choiceButton(arc, word.locked.includes("deprel"), arc.deprel, ["of ", headName(arc.head),
      arc.head > 0 && element("sub", {}, String(arc.head))])));
  byId("tag-choices").replaceChildren(...tags.map((tag) =>
    choiceButton(tag, word.locked.includes("upos"), tag.upos, TAGS[tag.upos])));
  const names = { lock: isLocked() && "Unlock", group: isInMultiword() && "Ungroup" };
  for (const button of byId("word-commands").children) {
    button.firstChild.textContent = names[button.dataset.command] || COMMANDS[button.dataset.command].name;
  }
}

function renderCandidate() {
  drawSelection(selectedWord(), state.candidate);
  // Scrolling under the pointer would move the word that it aims at.
  if (!state.isPointing) {
    columnOf(state.candidate || state.selected).querySelector(".upos").scrollIntoView({ block: "nearest", inline: "nearest" });
  }
  byId("hint").replaceChildren(...hint());
  byId("hint").classList.toggle("moved", state.candidate == null && state.moved.size > 0);
}

function hint() {
  const { sentence, moved } = state;
  if (state.candidate != null) return ["Click the head of ", isolated(selectedWord().form), ", or use ← → and Enter. Esc cancels."];
  if (moved.size) {
    const forms = [...moved.keys()].flatMap((id) => [", ", isolated(sentence.words[id - 1].form)]).slice(1);
    return [`${counted(moved.size, "word")} moved: `, ...forms];
  }
  if (sentence.state === "accepted") return ["Changes to an accepted sentence are saved at once."];
  const doubts = sentence.words.filter(isDoubtful).length;
  return [`${doubts ? counted(doubts, "doubtful word") : "No doubts"}. Drag a word onto its head, or click what is wrong.`];
}

function choiceButton(choice, isLockedCell, value, detail) {
  const isSettled = choice.isCurrent && isLockedCell;
  const button = element("button", { class: ["choice", choice.isCurrent && "current"], click: choice.run,
    title: choice.isCurrent ? "As it is now. Click to lock it." : "Change to this" },
  element("kbd", {}, choice.key), element("b", {}, value), element("span", {}, detail),
  element("small", {}, isSettled ? "locked" : choice.probability == null ? "" : percent(choice.probability)));
  button.style.setProperty("--share", `${isSettled ? 0 : 100 * (choice.probability ?? 0)}%`);
  return button;
}

function renderBreaches(breaches) {
  byId("breaches").hidden = !breaches.length;
  byId("breaches").querySelector("ul").replaceChildren(...breaches.map((breach) =>
    element("li", {}, element("button", { click: () => select(breach.word) },
      // The messages quote words, which may run right to left.
      breach.message.split(/(?<=“)(.*?)(?=”)/).map((part, place) => (place % 2 ? isolated(part) : part))))));
}

byId("word-commands").append(...Object.entries(COMMANDS).filter(([, command]) => command.name).map(([name, command]) =>
  element("button", { "data-command": name, title: command.help }, element("span"), element("kbd", {}, command.key))));
byId("unskip").addEventListener("click", () => actions.next(true));
changes.addEventListener("sentence", render);
changes.addEventListener("selection", renderSelection);
changes.addEventListener("candidate", renderCandidate);
addEventListener("resize", render);
listenToMouse();
