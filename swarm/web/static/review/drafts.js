// What a reviewer has written and ticked, which this browser keeps until the verdict is given.

import { draftKey } from "../drafts.js";

const keyOf = (task) => draftKey(`review ${task}`);

// A remark is {id, version, since, name, first, last, quote, text}. Its lines are absent if it is on
// a whole file, and negative if they were removed. It has `since` if it is on something that only the
// comparison with that version shows. `read` holds the contents of the files that were read.
export const draftsOf = (task) => ({ remarks: [], read: [], ...JSON.parse(localStorage.getItem(keyOf(task))) });

export function changeDrafts(task, change) {
  const drafts = draftsOf(task);
  change(drafts);
  if (drafts.remarks.length || drafts.read.length) localStorage.setItem(keyOf(task), JSON.stringify(drafts));
  else localStorage.removeItem(keyOf(task));
  dispatchEvent(new Event("drafted"));
}

// A remark with no words is none.
export const saveRemark = (task, remark) =>
  changeDrafts(task, ({ remarks }) => {
    const at = remarks.findIndex((each) => each.id === remark.id);
    remarks.splice(at < 0 ? remarks.length : at, 1, ...(remark.text.trim() ? [remark] : []));
  });

// As `handoff return --remark` takes it.
export function placeOf({ name, first, last }) {
  if (!first) return name;
  return first === last ? `${name}:${first}` : `${name}:${first}-${Math.abs(last)}`;
}

export function linesInWords({ first, last, since }) {
  if (!first) return "the file";
  const numbers = first === last ? `line ${Math.abs(first)}` : `lines ${Math.abs(first)}–${Math.abs(last)}`;
  if (first > 0) return numbers;
  return since ? `${numbers} (removed since version ${since})` : `removed ${numbers}`;
}
