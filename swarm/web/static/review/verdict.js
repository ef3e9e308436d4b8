// Accept and Return: they carry the remarks, and wait for a look at a version that has just come.

import { changeDrafts, draftsOf, linesInWords, placeOf, saveRemark } from "./drafts.js";

const VERDICTS = ["handoff/accept", "handoff/return"];
const seen = new WeakMap(); // the version that each visit to a page began with
let sending = [];

// The page renews itself, so a version may arrive under the reader's finger.
export function isUnseen() {
  const [page, bar] = ["main", "verdict"].map((id) => document.getElementById(id));
  if (bar && !seen.has(page)) seen.set(page, bar.dataset.version);
  return bar !== null && seen.get(page) !== bar.dataset.version;
}

class ReviewVerdict extends HTMLElement {
  static observedAttributes = ["data-version"];
  #listening;

  connectedCallback() {
    const { signal } = (this.#listening = new AbortController());
    for (const name of ["drafted", "storage"]) addEventListener(name, () => this.#show(), { signal });
    this.addEventListener("click", ({ target }) => this.#clicked(target), { signal });
    this.addEventListener("keydown", ({ key }) => key === "Escape" && this.#list(false)?.focus(), { signal });
    this.#show();
  }

  disconnectedCallback() {
    this.#listening.abort();
  }

  attributeChangedCallback() {
    if (this.#listening) this.#show();
  }

  #show() {
    const [status, count, newer, list] = this.firstElementChild.children;
    const { remarks } = draftsOf(this.dataset.task);
    newer.hidden = !isUnseen();
    status.textContent = newer.hidden ? "" : "A newer version has come.";
    count.hidden = !remarks.length || !newer.hidden;
    count.textContent = `${remarks.length} remark${remarks.length > 1 ? "s" : ""}`;
    list.replaceChildren(...remarks.map((each) => this.#item(each)));
    if (count.hidden) this.#list(false);
  }

  #item(remark) {
    const [item, go, drop] = ["li", "button", "button"].map((tag) => document.createElement(tag));
    go.append(...described(remark, remark.version !== +this.dataset.version));
    go.onclick = () => this.#goTo(remark);
    drop.textContent = "Delete";
    drop.onclick = () => {
      document.getElementById(remark.id)?.remove();
      saveRemark(this.dataset.task, { ...remark, text: "" });
      this.querySelector("button:not([hidden])").focus();
    };
    item.append(go, drop);
    return item;
  }

  async #goTo(remark) {
    this.#list(false);
    const change = document.querySelector("change-files[data-version]");
    const it = await change?.reach((file) => file.dataset.name === remark.name, remark.last);
    if (!it) return;
    it.closest(".file").open = true;
    const text = document.getElementById(remark.id)?.querySelector("textarea");
    (text ?? it).scrollIntoView({ block: "center" });
    text?.focus({ preventScroll: true });
  }

  #list(isShown) {
    const [, count, , list] = this.firstElementChild.children;
    list.hidden = !isShown;
    count.setAttribute("aria-expanded", isShown);
    return count;
  }

  #clicked(target) {
    if (target.dataset.review === "remarks") this.#list(target.getAttribute("aria-expanded") === "false");
    if (target.closest("[data-op]")) this.#list(false);
    if (target.dataset.review !== "newer") return;
    const page = document.getElementById("main");
    seen.set(page, this.dataset.version);
    this.#show();
    page.focus({ preventScroll: true });
    scrollTo(0, 0);
  }
}

// It runs before the button's dialog opens, on a task's page and in the Inbox alike.
function addRemarks({ target }) {
  const button = target.closest?.("button[data-op]");
  if (!VERDICTS.includes(button?.dataset.op)) return;
  const { id, result_version } = JSON.parse(button.dataset.args);
  sending = draftsOf(id).remarks;
  const live = sending.filter((each) => each.version === result_version && !each.since);
  const args = { id, result_version, remark: live.map((each) => `${placeOf(each)}: ${each.first ? "" : "\n"}${each.text}`) };
  // The change does not have the lines of the others, so those go into the words, with their lines.
  const words = sending.filter((each) => !live.includes(each)).map((each) => {
    const said = `On ${placeInWords(each, each.version !== result_version)}: ${each.text}`;
    return [said, ...(each.quote ?? []).map((line) => `| ${line}`)].join("\n");
  });
  if (words.length) args.text = words.join("\n\n");
  button.dataset.args = JSON.stringify(args);
  const usual = button.dataset.op === "handoff/return" ? "changes" : "note";
  button.dataset.fields = live.length ? fieldsWith(live) : usual;
}

// The dialog lists them above a note, since they need no further words.
function fieldsWith(remarks) {
  const [fields, list] = [document.querySelector('#fields [data-set="note"]').cloneNode(true), document.createElement("ul")];
  list.className = "sent-remarks";
  for (const each of remarks) list.appendChild(document.createElement("li")).append(...described(each));
  fields.prepend(list);
  fields.dataset.set = "remarks";
  document.querySelector('#fields [data-set="remarks"]')?.remove();
  document.getElementById("fields").append(fields);
  return fields.dataset.set;
}

const placeInWords = (remark, isOutdated) =>
  `${remark.name}, ${linesInWords(remark)}${isOutdated ? ` of version ${remark.version}` : ""}`;

function described(remark, isOutdated = false) {
  const [place, text] = ["small", "span"].map((tag) => document.createElement(tag));
  place.textContent = placeInWords(remark, isOutdated);
  text.textContent = remark.text;
  return [place, text];
}

function afterVerdict({ detail: { op, result } }) {
  if (!VERDICTS.includes(op)) return;
  if (document.getElementById("verdict")) scrollTo(0, 0); // where the page says what became of it
  changeDrafts(result.id, (drafts) => {
    drafts.remarks = drafts.remarks.filter((each) => !sending.some(({ id, text }) => id === each.id && text === each.text));
    if (op === "handoff/accept") drafts.read = [];
  });
}

addEventListener("click", addRemarks, { capture: true });
addEventListener("performed", afterVerdict);
customElements.define("review-verdict", ReviewVerdict);
