// The dialog that confirms an action, and takes its words.

import { draftOf, dropDraft, keepDraft, restoreDraft, valuesOf } from "./drafts.js";
import { call } from "./server.js";
import { settleDialog } from "./taps.js";
import { say } from "./toast.js";

const dialog = document.getElementById("dialog");
const form = dialog.querySelector("form");
const [shown, draftLine, problem, submit] = [".command", ".draft", ".problem", "[type=submit]"].map((each) =>
  form.querySelector(each),
);
const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
let asking; // the question that the dialog has now

export const closeDialog = () => dialog.close();

// What a button acts on, whichever version of it, or remarks on it, the page has.
function subjectOf({ dataset: { op, args = "{}" } }) {
  const which = Object.entries(JSON.parse(args)).filter(([name]) => !/_version$|^(value|remark)$/.test(name));
  return JSON.stringify([op, which]);
}

// `send(body, key)`: with the same key, a second try cannot act twice.
export function ask(button, given, send, reload) {
  const { op, title, fields, detail = "" } = button.dataset;
  const subject = subjectOf(button);
  const draft = draftOf(subject);
  const it = (asking = { op, subject, detail, args: { ...given }, key: draft?.key ?? newKey(), send, reload });
  form.querySelector("h2").textContent = title;
  [shown.textContent, problem.textContent, submit.disabled] = [detail, "", false];
  submit.textContent = it.label = button.textContent.trim();
  submit.className = button.classList.contains("danger") ? "danger" : "primary";
  fillFields(fields, given);
  const blank = valuesOf(form);
  draftLine.hidden = !draft;
  if (draft) draftLine.firstChild.textContent = restoreDraft(subject, form);
  // A draft of a key was made from the value that the key had then.
  if (draft && "if_version" in given) it.args.if_version = draft.version;
  draftLine.lastChild.onclick = () => {
    dropDraft(subject);
    ask(button, given, send, reload);
  };
  form.oninput = () => {
    warnOfAuto(filledIn(it.args));
    keepDraft(subject, form, blank, { key: it.key, version: it.args.if_version });
  };
  warnOfAuto(filledIn(it.args));
  const firstFields = draft || dialog.open ? ".fields :is(textarea, input)" : "textarea[name=text]";
  if (!dialog.open) dialog.showModal();
  form.querySelector(firstFields)?.focus();
  settleDialog();
}

function fillFields(set, args) {
  const chosen = document.querySelector(`#fields [data-set="${set}"]`);
  form.querySelector(".fields").replaceChildren(...(chosen?.cloneNode(true).children ?? []));
  for (const [name, value] of Object.entries(args)) {
    const field = form.elements.namedItem(name);
    if (field) field.value = value;
  }
}

async function submitted(event) {
  event.preventDefault();
  const blank = [...form.querySelectorAll("textarea[required]")].find((each) => !each.value.trim());
  if (blank) {
    problem.textContent = "There is no text. Write something first.";
    return blank.focus();
  }
  const it = asking;
  submit.disabled = it.isSending = true;
  const objection = await tryToSend(it, filledIn(it.args)).catch((error) => ({ why: error.message }));
  it.isSending = false;
  if (!objection) dropDraft(it.subject);
  if (it !== asking || !dialog.open) return objection && say(`Not done. ${objection.why}`, { isBad: true });
  submit.disabled = false;
  if (!objection) return dialog.close();
  problem.textContent = objection.why;
  submit.focus();
  if (objection.detail === undefined) return;
  [shown.textContent, submit.textContent] = [objection.detail, objection.label ?? it.label];
  settleDialog();
}

// Gives nothing if it is done, and otherwise what to ask now.
async function tryToSend(it, body) {
  const changed = it.detail && !("if_version" in it.args) && (await changedDetail(it));
  if (changed) return changed;
  try {
    await it.send(body, it.key);
  } catch (error) {
    if (error.message.includes("is at version") && it.op.startsWith("ctx/")) return writtenMeanwhile(it, body, error);
    if (!error.message.includes("Idempotency-Key")) throw error;
    it.key = newKey();
    return {
      why: "Your first try did arrive, before you changed this. Close this to see it, or try again to do this as well.",
    };
  }
}

// The dialog says what the act covers, such as the holds that it lifts. That may have grown since.
async function changedDetail(it) {
  await it.reload();
  const button = [...document.querySelectorAll("[data-op]")].find((each) => subjectOf(each) === it.subject);
  if (!button || button.dataset.detail === it.detail) return;
  it.detail = button.dataset.detail;
  return { why: "Nothing was done yet: this has changed meanwhile. Read it again.", detail: it.detail };
}

async function writtenMeanwhile(it, body, error) {
  const which = new URLSearchParams({ node: body.get("node"), key: body.get("key") });
  const now = error.message.includes("is at version 0,") ? null : await call(`/api/v1/ctx/get?${which}`);
  const what = it.args.if_version ? "has been written meanwhile" : "exists already";
  [it.args.if_version, it.key] = [now?.version ?? 0, newKey()];
  if (!now) return { why: "Nothing was done yet: this key has gone meanwhile.", detail: "", label: "Set it again" };
  return {
    why: `Nothing was done yet: this key ${what}. At the top is what ${now.updated_by} wrote.`,
    detail: now.value,
    label: it.op === "ctx/delete" ? "Delete it anyway" : "Overwrite it",
  };
}

function warnOfAuto(body) {
  const warning = form.querySelector("[data-auto]");
  if (!warning) return;
  const [key, value] = ["key", "value"].map((name) => body.get(name)?.trim());
  warning.hidden = warning.control.disabled = key !== "deploy_mode" || value?.toUpperCase() !== "AUTO";
}

function filledIn(args) {
  const body = new FormData();
  for (const [name, value] of new FormData(form)) {
    if (value instanceof File ? value.name : value) body.append(name, value);
  }
  for (const [name, value] of Object.entries(args)) {
    if (form.elements.namedItem(name)) continue;
    for (const each of [value].flat()) body.append(name, each);
  }
  if (body.get("ttl") === "kept") {
    body.delete("ttl");
    body.set("keep_ttl", true);
  }
  return body;
}

form.addEventListener("submit", submitted);
dialog.addEventListener("close", () => {
  if (!asking.isSending && draftOf(asking.subject)) say(`Not sent. “${asking.label}” has kept what you typed.`);
});
