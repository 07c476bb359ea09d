// Starting the page, and switching between its views.

import { annotateView } from "./annotate.js";
import { Failure } from "./api.js";
import { COMMANDS } from "./commands.js";
import { byId, element, toast } from "./dom.js";
import { watchProgress } from "./progress.js";
import { sentencesView } from "./sentences.js";
import { actions } from "./state.js";
import { wordsView } from "./words.js";

const VIEWS = { annotate: annotateView, sentences: sentencesView, words: wordsView };
const currentName = () => (Object.hasOwn(VIEWS, location.hash.slice(1)) ? location.hash.slice(1) : "annotate");

function showView() {
  for (const name of Object.keys(VIEWS)) {
    byId(name).hidden = name !== currentName();
    document.querySelector(`nav [href="#${name}"]`).setAttribute("aria-current", name === currentName());
  }
  document.activeElement?.blur();
  VIEWS[currentName()].show();
}

const keys = [
  ["← →", "Choose a word"], ["1–4", "Take a likely head and label"], ["5–8", "Take a likely tag"],
  ...Object.values(COMMANDS).map((command) => [command.key, command.help]), ["/", "Find a sentence"],
];
byId("keys").append(...keys.map(([key, help]) =>
  element("div", {}, element("dt", {}, element("kbd", {}, key)), element("dd", {}, help))));
byId("show-help").addEventListener("click", () => byId("help").showModal());

addEventListener("keydown", (event) => {
  if (document.querySelector("dialog[open]")) return;
  const isTyping = event.target.matches("input");
  if (event.key === "?" && !isTyping) byId("help").showModal();
  else if (event.key === "/" && !isTyping) location.hash = "sentences";
  else return VIEWS[currentName()].onKey(event);
  event.preventDefault();
});

addEventListener("unhandledrejection", (event) => {
  if (!(event.reason instanceof Failure)) return;
  event.preventDefault();
  if (byId("alarm").hidden) toast(event.reason.message);
});

addEventListener("hashchange", showView);
showView();
watchProgress();
actions.next();
