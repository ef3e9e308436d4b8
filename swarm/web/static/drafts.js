// What was typed in a dialog stays in this browser until it is sent or discarded.

const PREFIX = "cron-swarm.draft ";
const attached = new Map(); // files cannot be stored, so they last only until a reload

// Another swarm may be served at this address later, and its tasks have the same numbers.
export const draftKey = (subject) => `${PREFIX}${document.getElementById("app").dataset.swarm} ${subject}`;

const named = (form) => [...form.elements].filter((each) => each.name);
const valueOf = (field) => (field.type === "checkbox" ? field.checked : field.value);
const isTyped = (field) => ["text", "textarea", "file"].includes(field.type);

export const valuesOf = (form) => Object.fromEntries(named(form).map((each) => [each.name, valueOf(each)]));

// `blank` has the values that the form began with.
export function keepDraft(subject, form, blank, rest) {
  if (!named(form).some((each) => isTyped(each) && each.value !== blank[each.name])) return dropDraft(subject);
  attached.set(subject, [...(form.querySelector("[type=file]")?.files ?? [])]);
  localStorage.setItem(draftKey(subject), JSON.stringify({ ...rest, values: valuesOf(form) }));
}

export const draftOf = (subject) => JSON.parse(localStorage.getItem(draftKey(subject)));

// Gives the line that tells of it.
export function restoreDraft(subject, form) {
  const { values } = draftOf(subject);
  let line = "What you typed and did not send is below.";
  for (const field of named(form)) {
    const value = values[field.name];
    if (value === undefined || value === valueOf(field)) continue;
    field.closest("details")?.setAttribute("open", "");
    if (field.type !== "file") field[field.type === "checkbox" ? "checked" : "value"] = value;
    else if (attached.has(subject)) field.files = fileList(attached.get(subject));
    else line += " Choose its attachments again.";
  }
  return line;
}

function fileList(files) {
  const transfer = new DataTransfer();
  for (const each of files) transfer.items.add(each);
  return transfer.files;
}

export function dropDraft(subject) {
  attached.delete(subject);
  localStorage.removeItem(draftKey(subject));
}

export function forgetDrafts() {
  attached.clear();
  for (const name of Object.keys(localStorage)) if (name.startsWith(PREFIX)) localStorage.removeItem(name);
}
