// A button with `data-op` calls that operation: at once or, if it has a title, from the dialog.

import { ask } from "./dialog.js";
import { closedBy, outcome } from "./outcomes.js";
import { call } from "./server.js";
import { noteAct } from "./taps.js";
import { catchFocus, say } from "./toast.js";

export async function act(button, click, reload) {
  // Read now: the page may change under the dialog, but what was asked must not.
  const { op, title } = button.dataset;
  const args = JSON.parse(button.dataset.args);
  if (title) return ask(button, args, (body, key) => perform(op, body, key, reload), reload);
  const hasEnded = noteAct(click);
  try {
    await (await perform(op, JSON.stringify(args), null, reload)).shown;
  } finally {
    hasEnded();
  }
}

async function perform(op, body, key, reload) {
  const headers = key ? { "Idempotency-Key": key } : {};
  const result = await call(`/api/v1/${op}`, { method: "POST", headers, body });
  dispatchEvent(new CustomEvent("performed", { detail: { op, result } }));
  const id = closedBy(op, result);
  const undo = () =>
    perform("handoff/unread", JSON.stringify({ id }), null, reload).catch(complain);
  say(outcome(op, result), { undo: id.length ? undo : undefined });
  // A rollback is followed on its own page.
  const next = op === "deploy/rollback" ? `/board/approvals/${result.id}` : undefined;
  return { shown: reload(next).then(catchFocus) };
}

export const complain = (error) => say(error.message, { isBad: true });

// Saved as bytes, so that an agent's HTML or SVG never runs with the board's rights.
export async function download(query) {
  const file = await call(`/api/v1/handoff/fetch?${query}`);
  const bytes = Uint8Array.from(atob(file.base64), (letter) => letter.charCodeAt(0));
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: file.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
