// The keyboard and the mouse on the tree.

import { choices, COMMANDS } from "./commands.js";
import { byId } from "./dom.js";
import { actions, propose, select, state } from "./state.js";

const EDGE = 60, SCROLL_SPEED = 14;
// The digits of a head's number, as far as they have been typed.
let digits = "";

export function onTreeKey(event) {
  const letter = letterOf(event);
  const isShortcut = event.ctrlKey || event.metaKey;
  let run;
  if (isShortcut) run = { Z: event.shiftKey ? actions.redo : actions.undo, Y: actions.redo }[letter];
  else if (event.altKey) return;
  else if (state.candidate != null) run = whileChoosing(event, letter);
  else run = movement(event, state.selected, select) ?? (event.repeat ? null : command(letter));
  if (!run) return;
  event.preventDefault();
  state.isPointing = false;
  run();
}

/** On a keyboard for another script, a key does what the Latin letter in its place would. */
function letterOf(event) {
  return /^[a-z\d]$/i.test(event.key) ? event.key.toUpperCase() : event.code.match(/^(?:Key|Digit)(.)$/)?.[1];
}

function command(letter) {
  const found = Object.values(COMMANDS).find((each) => each.key === letter);
  if (!state.sentence) return found?.needsNoSentence && found.run;
  digits = "";
  return (found ?? Object.values(choices()).flat().find((choice) => choice.key === letter))?.run;
}

function movement(event, from, go) {
  if (!state.sentence) return null;
  const forward = state.sentence.rightToLeft ? -1 : 1, last = state.sentence.words.length;
  const to = { ArrowRight: from + forward, ArrowLeft: from - forward, Home: 1, End: last }[event.key];
  return to == null ? null : () => go(Math.max(1, Math.min(to, last)));
}

function whileChoosing(event, letter) {
  if (event.key === "Escape") return () => propose(null);
  if (event.key === "Enter") return () => attachTo(state.candidate);
  if (event.key === "ArrowUp" || letter === "R") return () => propose(0);
  if (!/^\d$/.test(letter)) return movement(event, state.candidate || state.selected, propose);
  digits = Number(digits + letter) <= state.sentence.words.length ? digits + letter : letter;
  return () => propose(Math.min(Number(digits), state.sentence.words.length));
}

function attachTo(head) {
  propose(null);
  if (head !== state.selected) actions.edit("arc", { head });
}

function wordAt(node) {
  const id = node?.closest("#sentence [data-word]")?.dataset.word;
  return id == null ? null : Number(id);
}

function drag(start) {
  let latest = start, isDragging = false, isOver = false;
  const target = () => wordAt(document.elementFromPoint(latest.clientX, latest.clientY));
  const follow = () => {
    if (isOver) return;
    isDragging ||= Math.hypot(latest.clientX - start.clientX, latest.clientY - start.clientY) > 6;
    if (isDragging) {
      const { left, right } = byId("tree-window").getBoundingClientRect();
      byId("tree-window").scrollLeft += SCROLL_SPEED * ((latest.clientX > right - EDGE) - (latest.clientX < left + EDGE));
      const candidate = target() ?? state.selected;
      if (candidate !== state.candidate) propose(candidate);
    }
  };
  const timer = setInterval(follow, 20);
  const listening = new AbortController();
  const finish = (event) => {
    latest = event;
    follow();
    isOver = true;
    clearInterval(timer);
    listening.abort();
    if (isDragging) attachTo((event.type === "pointerup" ? target() : null) ?? state.selected);
  };
  addEventListener("pointermove", (event) => (latest = event), listening);
  addEventListener("pointerup", finish, listening);
  addEventListener("pointercancel", finish, listening);
}

export function listenToMouse() {
  const sentence = byId("sentence");
  let wasChoosing = false;
  sentence.addEventListener("pointerdown", (event) => {
    const id = wordAt(event.target);
    wasChoosing = state.candidate != null;
    if (event.button !== 0 || id == null) return;
    state.isPointing = byId("tree").contains(event.target);
    if (wasChoosing) return attachTo(id);
    select(id);
    if (event.target.closest(".form")) drag(event);
  });
  addEventListener("pointermove", (event) => {
    state.isPointing = event.buttons > 0 || byId("tree-window").contains(event.target);
    const id = wordAt(event.target);
    if (state.candidate != null && !event.buttons && id != null && id !== state.candidate) propose(id);
  });
  sentence.addEventListener("click", (event) => {
    const opens = event.target.closest("[data-opens]")?.dataset.opens;
    if (opens && !wasChoosing) COMMANDS[opens].run();
  });
  byId("annotate").addEventListener("click", (event) => {
    const button = event.target.closest("[data-command]");
    // The second click of a double click would accept or skip a sentence unseen.
    if (!button || (event.detail > 1 && ["accept", "skip"].includes(button.dataset.command))) return;
    if (event.detail) button.blur();
    digits = "";
    COMMANDS[button.dataset.command].run();
  });
  // A mouse with one wheel can still reach the end of a long sentence.
  byId("tree-window").addEventListener("wheel", (event) => {
    const view = event.currentTarget;
    if (view.scrollHeight <= view.clientHeight && !event.deltaX) view.scrollLeft += event.deltaY * (view.dir === "rtl" ? -1 : 1);
  }, { passive: true });
}
