// The list of the file's sentences: finding, reopening, adding and removing them.

import { ask } from "./api.js";
import { byId, counted, element, isolated, toast } from "./dom.js";
import { actions } from "./state.js";

let page = 0, latest = 0;

export const sentencesView = {
  show() {
    byId("query").focus();
    return render();
  },
  onKey(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step || event.target === byId("only")) return;
    const stops = [byId("query"), ...byId("sentence-rows").querySelectorAll(".open")];
    stops[stops.indexOf(event.target) + step]?.focus();
    event.preventDefault();
  },
};

async function render() {
  const number = ++latest, query = byId("query").value;
  const { total, size, rows } = await ask("sentences", { query, state: byId("only").value, page });
  if (number !== latest) return;
  if (page > 0 && !rows.length) return turnTo(page - 1);
  byId("sentence-rows").replaceChildren(...rows.map(row));
  byId("no-sentences").hidden = total > 0;
  byId("no-sentences").textContent = query || byId("only").value !== "all" ? "No sentence matches."
    : "Sentences appear here once you have corrected or accepted them.";
  byId("found").textContent = (total > size ? `${page * size + 1}–${page * size + rows.length} of ` : "") + counted(total, "sentence");
  byId("earlier").disabled = page === 0;
  byId("later").disabled = (page + 1) * size >= total;
}

function row({ key, name, text, words, state }) {
  const open = async () => {
    await actions.open(key);
    location.hash = "annotate";
  };
  const remove = async () => {
    await actions.remove(key);
    toast(`Sentence ${name} was removed. Undo, under Annotate, brings it back.`);
    await render();
  };
  return element("tr", {},
    element("td", { class: "muted" }, isolated(name)),
    element("td", { class: "wide" }, element("button", { class: "open", dir: "auto", click: open }, text)),
    element("td", { class: "number muted" }, String(words)),
    element("td", {}, element("span", { class: "badge", "data-state": state }, state === "draft" ? "Draft" : "Accepted")),
    element("td", {}, element("button", { class: "quiet", click: remove }, "Remove")));
}

function turnTo(number) {
  page = number;
  return render();
}

async function download() {
  const { name, conllu } = await ask("export");
  const href = URL.createObjectURL(new Blob([conllu], { type: "text/plain" }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

async function add() {
  byId("add").disabled = true;
  try {
    await actions.addText(byId("new-text").value);
    byId("new-text").value = byId("adding-fault").textContent = "";
    byId("adding").close();
    location.hash = "annotate";
  } catch (failure) {
    byId("adding-fault").textContent = failure.message;
  } finally {
    byId("add").disabled = false;
  }
}

byId("query").addEventListener("input", () => turnTo(0));
byId("only").addEventListener("change", () => turnTo(0));
byId("earlier").addEventListener("click", () => turnTo(page - 1));
byId("later").addEventListener("click", () => turnTo(page + 1));
byId("export").addEventListener("click", download);
byId("add").addEventListener("click", add);
for (const button of document.querySelectorAll(".add-text")) button.addEventListener("click", () => byId("adding").showModal());
