// The small box in which a value is chosen from a list, or typed.

import { byId, element, percent } from "./dom.js";

const [box, input, list, note] = ["picker", "picker-input", "picker-options", "picker-note"].map(byId);
let request, shown, active;

/**
 * `options` have `value`, and perhaps `meaning` and `probability`. With none, any text may be typed.
 * `submit(value, option)` may fail with a refusal, which is shown while the box stays open.
 */
export function openPicker({ anchor, title, value = "", options = null, help = "", isFree = false, submit }) {
  request = { options, help, isFree, submit, isSent: false };
  byId("picker-title").replaceChildren(...[title].flat());
  byId("picker-submit").hidden = Boolean(options);
  input.value = value;
  input.placeholder = options ? "Type to search" : "";
  filter();
  box.showModal();
  const place = anchor.getBoundingClientRect();
  const left = place.left + place.width / 2 - box.offsetWidth / 2;
  box.style.left = `${Math.max(8, Math.min(left, innerWidth - box.offsetWidth - 8))}px`;
  box.style.top = `${Math.max(8, Math.min(place.bottom + 6, innerHeight - box.offsetHeight - 8))}px`;
  input.select();
}

function filter() {
  const typed = input.value.trim().toLowerCase();
  const tests = [
    (option) => option.value.toLowerCase() === typed,
    (option) => option.value.toLowerCase().startsWith(typed),
    (option) => option.meaning?.includes(typed),
  ];
  shown = [...new Set(tests.flatMap((test) => (request.options ?? []).filter(test)))];
  // Once something is typed, a label is meant for the head that the word has.
  if (typed) shown = shown.filter((option) => !option.isElsewhere);
  if (request.isFree && /:./.test(typed) && !shown.some(tests[0])) shown.push({ value: typed, meaning: "a new subtype" });
  note.textContent = request.options && !shown.length ? "Nothing matches." : request.help;
  note.className = "muted";
  list.replaceChildren(...shown.map((option) => element(
    "li", { role: "option", click: () => send(option.value, option) },
    element("b", {}, option.value),
    element("span", {}, option.detail ?? option.meaning),
    option.probability != null && element("small", {}, percent(option.probability)),
  )));
  activate(0);
}

function activate(index) {
  active = Math.max(0, Math.min(index, shown.length - 1));
  [...list.children].forEach((row, place) => row.setAttribute("aria-selected", place === active));
  list.children[active]?.scrollIntoView({ block: "nearest" });
}

async function send(value, option) {
  const sent = request;
  // Closed at once, so that the next key already goes to the tree.
  box.close();
  try {
    await sent.submit(value, option);
  } catch (failure) {
    if (failure.kind !== "refusal" || request !== sent) throw failure;
    note.textContent = failure.message;
    note.className = "fault";
    box.showModal();
  }
}

function confirm() {
  if (!request.options) send(input.value);
  else if (shown.length) send(shown[active].value, shown[active]);
}

input.addEventListener("input", filter);
byId("picker-submit").addEventListener("click", confirm);
box.addEventListener("mousedown", (event) => {
  const { left, right, top, bottom } = box.getBoundingClientRect();
  if (event.clientX < left || event.clientX > right || event.clientY < top || event.clientY > bottom) box.close();
});
input.addEventListener("keydown", (event) => {
  // An input method uses Enter and the arrows while a character is composed.
  if (event.isComposing) return;
  if (event.key === "Enter") confirm();
  else if (event.key === "ArrowDown") activate(active + 1);
  else if (event.key === "ArrowUp") activate(active - 1);
  else return;
  event.preventDefault();
  event.stopPropagation();
});
