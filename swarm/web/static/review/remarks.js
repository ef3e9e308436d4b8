// The boxes in which remarks are written, each below its lines. Every keystroke is kept.

import { draftsOf, linesInWords, saveRemark } from "./drafts.js";

const LONGEST = 10_000;
const [QUOTED_LINES, QUOTED_LETTERS] = [10, 200];
const STRETCHING = '[aria-pressed="true"]';
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
let lastOpened;

// With Shift, or after "More lines", the remark that was opened last is stretched to this line.
export function openRemark(change, file, row, withShift) {
  const { task, version } = change.dataset;
  const line = row ? +row.dataset.line : undefined;
  const id = `remark-${Math.random().toString(36).slice(2)}`;
  const since = sinceOf(change, file, line);
  let remark = { id, version: +version, since, name: file.dataset.name, first: line, last: line, text: "" };
  const pressed = change.querySelector(`.remark ${STRETCHING}`);
  const open = lastOpened && document.getElementById(lastOpened.id);
  if ((withShift || pressed) && file.contains(open ?? null) && lastOpened.first * line > 0) {
    const end = Math.abs(line) < Math.abs(lastOpened.first) ? "first" : "last";
    remark = { ...lastOpened, [end]: line, text: open.querySelector("textarea").value };
    open.remove();
  } else pressed?.click();
  remark.quote = quoteOf(file, remark);
  saveRemark(task, remark);
  const isHere = (each) => ["version", "since", "name", "first", "last"].every((part) => each[part] === remark[part]);
  lastOpened = remark.text.trim() ? remark : (draftsOf(task).remarks.find(isHere) ?? remark);
  for (const box of change.querySelectorAll(".remark")) if (!box.querySelector("textarea").value.trim()) box.remove();
  const box = document.getElementById(lastOpened.id) ?? addBox(task, file, lastOpened);
  box.querySelector("textarea").focus();
  box.scrollIntoView({ block: "nearest" });
}

// Beside an earlier version, a removed line and a file that is as it was are no part of the whole change.
const sinceOf = (change, file, line) =>
  change.dataset.since && (line < 0 || "undone" in file.dataset) ? +change.dataset.since : undefined;

function rowsOf(file, { first, last }) {
  const [least, most] = [Math.min(first, last), Math.max(first, last)];
  return [...file.querySelectorAll(".row")].filter(({ dataset }) => least <= +dataset.line && +dataset.line <= most);
}

function quoteOf(file, remark) {
  const textOf = (row) => [...row.lastChild.childNodes].map((each) => (each.className === "ending" ? "" : each.textContent)).join("");
  return rowsOf(file, remark).slice(0, QUOTED_LINES).map((row) => textOf(row).slice(0, QUOTED_LETTERS));
}

export function showRemarks(change) {
  const { task, version } = change.dataset;
  const files = new Map([...change.querySelectorAll(".file")].map((file) => [file.dataset.name, file]));
  const remarks = draftsOf(task).remarks.filter(
    (each) => each.version === +version && files.has(each.name) && each.since === sinceOf(change, files.get(each.name), each.first),
  );
  for (const box of change.querySelectorAll(`.remark:not(:focus-within, :has(${STRETCHING}))`)) {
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
  const [done, drop, more] = ["Done", "Delete", "More lines"].map((textContent) => make("button", { type: "button", textContent }));
  const hint = make("small", { role: "status" });
  const [box, footer] = [make("div", { className: "remark", id: remark.id }), make("div", { className: "actions" })];
  const fit = () => {
    text.style.height = "";
    if (text.scrollHeight) text.style.height = `${text.scrollHeight + 2}px`;
  };
  const stretch = (isOn) => {
    more.setAttribute("aria-pressed", isOn);
    hint.textContent = isOn ? "Choose the line at its other end." : "It is sent with your verdict.";
  };
  const leave = () => {
    stretch(false);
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
  more.onclick = () => {
    const pressed = document.querySelector(`.remark ${STRETCHING}`);
    if (pressed !== more) pressed?.click();
    stretch(pressed !== more);
    if (pressed !== more) lastOpened = remark;
  };
  stretch(false);
  done.onclick = leave;
  drop.onclick = () => {
    text.value = "";
    text.oninput();
    leave();
  };
  label.append(text);
  footer.append(hint, ...(row ? [more] : []), drop, done);
  box.append(label, footer);
  if (row) row.after(box);
  else file.querySelector("footer").before(box);
  fit();
  return box;
}
