// Calls to the server, and the signs that tell whether all is saved.

import { byId } from "./dom.js";

const token = new URLSearchParams(location.search).get("token") ?? "";
const STOPPED = "The editor is not running. All that was shown as saved is in the file. " +
  "Run xling annotate again, and open the address that it prints.";

/** `kind` is "refusal", "conflict", "file" or "server". */
export class Failure extends Error {
  constructor(kind, message) {
    super(message);
    this.kind = kind;
  }
}

let unsaved = 0;
// A failure to read mends when any call works again; a failure to save, only when a save does.
const alarms = { reading: "", saving: "" };

export async function ask(name, request = {}) {
  let response, reply;
  try {
    response = await fetch(`api/${name}`, {
      method: "POST",
      headers: { "Content-Type": "application/json", "X-Token": token },
      body: JSON.stringify(request),
    });
    reply = await response.json();
  } catch {
    reply = { kind: "server", message: response ? "The editor failed. The terminal says why." : STOPPED };
  }
  const isBroken = reply.kind === "server" || reply.kind === "file";
  if (name === "status" || !isBroken) alarms.reading = isBroken ? reply.message : "";
  showState();
  if (reply.kind) throw new Failure(reply.kind, reply.message);
  return reply;
}

/** As `ask`, for a call that changes the file. The server answers only when the change is on disk. */
export async function change(name, request) {
  unsaved += 1;
  showState();
  try {
    const reply = await ask(name, request);
    alarms.saving = "";
    return reply;
  } catch (failure) {
    if (failure.kind === "file" || failure.kind === "server") {
      alarms.saving = `Your last change was not made. ${failure.message}`;
    }
    throw failure;
  } finally {
    unsaved -= 1;
    showState();
  }
}

function showState() {
  const alarm = alarms.saving || alarms.reading;
  byId("alarm").textContent = alarm;
  byId("alarm").hidden = !alarm;
  const [state, text] = alarm ? ["failed", "Cannot save"] : unsaved ? ["busy", "Saving"] : ["done", "Saved"];
  byId("saved").dataset.state = state;
  if (byId("saved").textContent !== text) byId("saved").textContent = text;
}
