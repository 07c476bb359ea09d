// What the server says every second: how far the work is, and what the parser has learnt.

import { ask } from "./api.js";
import { byId, counted, element, shape } from "./dom.js";
import { actions, changes, state } from "./state.js";

let drawn = "";

async function update() {
  const key = state.sentence?.key ?? null;
  const status = await ask("status", { key }).catch(() => null);
  if (!status) return;
  if (status.isStale) actions.noticeStale(key);
  if (JSON.stringify(status) === drawn) return;
  drawn = JSON.stringify(status);
  state.labels = status.labels;
  byId("file-name").textContent = status.file;
  document.title = `${status.file} · xling annotate`;
  byId("model-note").replaceChildren("Parse with what it has learnt: ",
    element("code", {}, `xling parse --model ${status.model} FILE`));
  renderTeacher(status.teacher);
  renderFinished(status);
  byId("totals").textContent = [
    `${counted(status.accepted, "sentence")} accepted`, counted(status.words, "word"),
    status.drafts && counted(status.drafts, "draft"),
  ].filter(Boolean).join(" · ");
  byId("chart").replaceChildren(status.chart.length ? chart(status.chart)
    : element("p", { class: "muted" }, "Accept a few sentences, and watch this fall as the parser learns."));
}

function renderTeacher({ state: phase, sentences, words, message }) {
  const learnt = [sentences && counted(sentences, "sentence"), words && counted(words, "word")].filter(Boolean);
  const idle = learnt.length ? ["done", `Parser has learnt ${learnt.join(" and ")}`] : ["idle", "Parser has learnt nothing yet"];
  const [sign, text] = {
    idle, learning: ["busy", "Parser is learning"], failed: ["failed", `Parser could not learn: ${message}`], off: ["failed", message],
  }[phase];
  Object.assign(byId("teacher"), { textContent: text, title: text }).dataset.state = sign;
}

function renderFinished({ accepted, skipped, hasText }) {
  const isStart = !accepted && !skipped && !hasText;
  byId("finished-title").textContent = isStart ? "Start with some text" : "No sentence is waiting";
  byId("finished-text").textContent = skipped ? `You skipped ${counted(skipped, "sentence")}.`
    : hasText ? "Every sentence of your text has been annotated."
      : "Type or paste sentences, or start again with --text FILE to be offered the most useful ones of a corpus.";
  byId("unskip").hidden = !skipped;
}

function chart(points) {
  const [left, right, top, bottom] = [28, 268, 14, 78];
  const most = Math.max(20, Math.ceil(Math.max(...points.map((point) => point.rate)) / 20) * 20);
  const x = (place) => (points.length > 1 ? left + 6 + (place * (right - left - 6)) / (points.length - 1) : right);
  const y = (rate) => bottom - (rate / most) * (bottom - top);
  const line = points.map((point, place) => `${x(place)},${y(point.rate)}`).join(" ");
  const last = points.at(-1);
  return shape("svg", { viewBox: "0 0 300 96", role: "img",
    "aria-label": `From ${Math.round(points[0].rate)} to ${Math.round(last.rate)} corrections for each 100 words` },
  [0, most / 2, most].flatMap((rate) => [
    shape("path", { class: "grid", d: `M${left} ${y(rate)}H${right}` }),
    shape("text", { x: left - 5, y: y(rate) + 3, "text-anchor": "end" }, String(rate)),
  ]),
  shape("polygon", { points: `${x(0)},${bottom} ${line} ${right},${bottom}` }),
  shape("polyline", { points: line }),
  points.map((point, place) => shape("circle", { cx: x(place), cy: y(point.rate), r: point === last ? 3.5 : 2 },
    shape("title", {}, `${Math.round(point.rate)}, up to sentence ${point.sentences}`))),
  shape("text", { class: "now", x: right + 7, y: y(last.rate) + 4 }, String(Math.round(last.rate))),
  shape("text", { x: right, y: 93, "text-anchor": "end" }, `after ${counted(last.sentences, "sentence")}`));
}

export async function watchProgress() {
  await update();
  setTimeout(watchProgress, 1000);
}

changes.addEventListener("file", update);
