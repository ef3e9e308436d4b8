// Makes one element like another in place, which keeps focus, selection and scrolling.

export function morph(old, fresh) {
  // What is `data-kept` belongs to a script, for as long as its id stays the same.
  if (old.isEqualNode(fresh) || old.hasAttribute?.("data-kept")) return;
  if (old.nodeType !== Node.ELEMENT_NODE) return rewrite(old, fresh.data);
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name) && name !== "open") old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (name !== "open" && old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  const pairs = paired([...old.children], [...fresh.children]);
  const staying = new Set(pairs.values());
  for (const each of [...old.children]) if (!staying.has(each)) each.remove();
  let next = old.firstChild;
  const dropNext = () => {
    const stale = next;
    next = next.nextSibling;
    stale.remove();
  };
  for (const child of [...fresh.childNodes]) {
    const isText = child.nodeType === Node.TEXT_NODE;
    const kept = isText && next?.nodeType === Node.TEXT_NODE ? next : pairs.get(child);
    if (kept) morph(kept, child);
    // A node that is moved loses its selection and focus, so the others make way for it.
    while (kept?.parentNode === old && next !== kept && (!next.tagName || isInUse(kept))) dropNext();
    if (kept && kept === next) next = next.nextSibling;
    else old.insertBefore(kept ?? child, next);
  }
  while (next) dropNext();
}

const isInUse = (node) => node.contains(getSelection().anchorNode) || node.contains(document.activeElement);

// From the surest likeness to the weakest. An element with an id is like no other.
const LIKENESSES = [
  (it) => `${it.tagName} ${it.id ? `#${it.id}` : `"${it.textContent}`}`,
  (it) => `${it.tagName} ${it.id} ${it.getAttribute("class")}`,
  (it) => `${it.tagName} ${it.id}`,
];

// Gives each fresh element the old one that it replaces.
function paired(olds, freshes) {
  const pairs = new Map();
  for (const likeness of LIKENESSES) {
    const taken = new Set(pairs.values());
    const free = new Map();
    for (const each of olds.filter((it) => !taken.has(it)).reverse()) {
      const key = likeness(each);
      (free.get(key) ?? free.set(key, []).get(key)).push(each);
    }
    for (const each of freshes.filter((it) => !pairs.has(it))) {
      const match = free.get(likeness(each))?.pop();
      if (match) pairs.set(each, match);
    }
  }
  return pairs;
}

// Replaces only what differs, so that a selection in the rest stays.
function rewrite(node, text) {
  const was = node.data;
  let same = 0;
  while (same < was.length && was[same] === text[same]) same++;
  node.replaceData(same, was.length - same, text.slice(same));
}
