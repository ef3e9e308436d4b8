// The boxes in which remarks are written, each below its lines. Every keystroke is kept.

import { draftsOf, linesInWords, saveRemark } from "./drafts.js";

const LONGEST = 10_000;
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
let lastOpened;

// With `isRange`, the remark that was opened last is stretched to this line.
export function openRemark(change, file, row, isRange) {
  const { task, version } = change.dataset;
  const line = row ? +row.dataset.line : undefined;
  let remark = { id: `remark-${Math.random().toString(36).slice(2)}`, version: +version, name: file.dataset.name, first: line, last: line, text: "" };
  if (isRange && lastOpened?.name === remark.name && lastOpened.first * line > 0) {
    const [first, last] = [lastOpened.first, line].sort((a, b) => Math.abs(a) - Math.abs(b));
    const text = document.getElementById(lastOpened.id)?.querySelector("textarea").value ?? "";
    document.getElementById(lastOpened.id)?.remove();
    saveRemark(task, (remark = { ...lastOpened, first, last, text }));
  }
  const isHere = (each) => ["version", "name", "first", "last"].every((part) => each[part] === remark[part]);
  lastOpened = draftsOf(task).remarks.find(isHere) ?? remark;
  for (const box of change.querySelectorAll(".remark")) if (!box.querySelector("textarea").value.trim()) box.remove();
  const box = document.getElementById(lastOpened.id) ?? addBox(task, file, lastOpened);
  box.querySelector("textarea").focus();
  box.scrollIntoView({ block: "nearest" });
}

export function showRemarks(change) {
  const { task, version } = change.dataset;
  const files = new Map([...change.querySelectorAll(".file")].map((file) => [file.dataset.name, file]));
  const remarks = draftsOf(task).remarks.filter((each) => each.version === +version && files.has(each.name));
  for (const box of change.querySelectorAll(".remark:not(:focus-within)")) {
    const remark = remarks.find((each) => each.id === box.id);
    if (remark) box.querySelector("textarea").value = remark.text; // another tab may have written
    else box.remove();
  }
  for (const each of remarks) if (!document.getElementById(each.id)) addBox(task, files.get(each.name), each);
}

function addBox(task, file, remark) {
  const row = remark.last && file.querySelector(`[data-line="${remark.last}"]`);
  if (remark.last && !row) return; // it comes with its lines
  const text = make("textarea", { value: remark.text, rows: 2, maxLength: LONGEST });
  const label = make("label", { textContent: `Your remark on ${linesInWords(remark)}` });
  const [done, drop] = ["Done", "Delete"].map((textContent) => make("button", { type: "button", textContent }));
  const [box, footer] = [make("div", { className: "remark", id: remark.id }), make("div", { className: "actions" })];
  const fit = () => {
    text.style.height = "";
    if (text.scrollHeight) text.style.height = `${text.scrollHeight + 2}px`;
  };
  const leave = () => {
    (row?.querySelector("button") ?? file.querySelector("footer button")).focus({ preventScroll: true });
    if (!text.value.trim()) box.remove();
  };
  text.oninput = () => {
    saveRemark(task, { ...remark, text: text.value });
    fit();
  };
  text.onkeydown = (event) => {
    const isDone = event.key === "Escape" || (event.key === "Enter" && (event.ctrlKey || event.metaKey));
    if (!isDone || event.isComposing) return;
    event.preventDefault();
    leave();
  };
  done.onclick = leave;
  drop.onclick = () => {
    text.value = "";
    text.oninput();
    leave();
  };
  label.append(text);
  footer.append(make("small", { textContent: "It is sent with your verdict." }), drop, done);
  box.append(label, footer);
  if (row) row.after(box);
  else file.querySelector("footer").before(box);
  fit();
  return box;
}
