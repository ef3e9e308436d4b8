// The files of a change. Each piece is fetched when it comes near the screen.

import { request } from "../server.js";
import { changeDrafts, draftsOf } from "./drafts.js";
import { openRemark, showRemarks } from "./remarks.js";
import { isUnseen } from "./verdict.js";

const PLACE = "cron-swarm.review-place";
const fetching = new WeakMap();

class ChangeFiles extends HTMLElement {
  #near = new IntersectionObserver((entries) => this.#cameNear(entries), { rootMargin: "800px 0px" });
  #listening;
  #opened; // the files that the reader has opened or folded, by id
  #opensAll;
  #isSettling = true;
  #isSaving = false;

  connectedCallback() {
    const { signal } = (this.#listening = new AbortController());
    this.addEventListener("click", (event) => this.#clicked(event), { signal });
    this.addEventListener("keydown", (event) => this.#pressed(event), { signal });
    this.addEventListener("toggle", ({ target }) => this.#toggled(target), { signal, capture: true });
    addEventListener("scroll", () => this.#followSoon(), { signal, passive: true });
    addEventListener("pagehide", () => this.#rememberPlace(), { signal });
    addEventListener("drafted", () => this.#showMarks(), { signal });
    addEventListener("storage", () => this.#furnish(), { signal });
    const isNew = !this.#opened;
    const stored = JSON.parse(sessionStorage.getItem(PLACE));
    const place = isNew && stored?.of === this.id ? stored : {};
    this.#opened ??= place.opened ?? {};
    this.#opensAll ??= place.opensAll;
    this.#furnish();
    // An entry of the history has a state only if the reader has been there before.
    if (isNew) this.#settle(history.state && place.at);
  }

  disconnectedCallback() {
    this.#listening.abort();
    this.#near.disconnect();
  }

  // Loads all that is needed to show a file and, if one is given, its line.
  async reach(isIt, line) {
    const file = await this.#loadUntil(
      () => this.#files.find(isIt),
      () => this.querySelector(".rest"),
    );
    if (!file || !line) return file;
    file.open = true;
    const holdsIt = ({ dataset }) => dataset.lines.split(" ").every((end, isLast) => (isLast ? line <= +end : line >= +end));
    const row = await this.#loadUntil(
      () => file.querySelector(`[data-line="${line}"]`),
      () => [...file.querySelectorAll(".fold")].find(holdsIt) ?? file.querySelector(".pending"),
    );
    return row ?? file;
  }

  get #files() {
    return [...this.querySelectorAll(".file")];
  }

  async #loadUntil(sought, next) {
    while (!sought() && next() && (await this.#load(next())));
    return sought();
  }

  #cameNear(entries) {
    for (const { target, isIntersecting } of entries) {
      if (isIntersecting && target.closest(".file")?.open !== false) this.#load(target);
    }
  }

  #load(gap) {
    if (!fetching.has(gap)) fetching.set(gap, this.#fill(gap).finally(() => fetching.delete(gap)));
    return fetching.get(gap);
  }

  async #fill(gap) {
    const piece = document.createElement("template");
    gap.firstElementChild.textContent = "Loading…";
    try {
      const response = await request(gap.dataset.source + (isUnseen() ? "" : "&read=1"));
      if (!response.ok) throw new Error((await response.json()).error.message);
      piece.innerHTML = await response.text();
    } catch (error) {
      gap.firstElementChild.textContent = `Not loaded: ${error.message.replace(/\.$/, "")}. Try again`;
      return false;
    }
    if (!gap.isConnected) return false;
    const [first, hadFocus] = [piece.content.firstElementChild, gap.contains(document.activeElement)];
    const isAbove = gap.getBoundingClientRect().bottom < innerHeight / 3;
    const anchor = isAbove ? this.#atTheTop() : null;
    const top = anchor?.getBoundingClientRect().top;
    this.#near.unobserve(gap);
    gap.replaceWith(piece.content);
    this.#furnish();
    // Safari would let what arrives above the screen push the page down.
    if (anchor?.isConnected) scrollBy(0, anchor.getBoundingClientRect().top - top);
    if (hadFocus) (first.querySelector("summary, button") ?? first.closest(".file").firstElementChild).focus({ preventScroll: true });
    return true;
  }

  #furnish() {
    for (const file of this.#files) {
      if (!file.dataset.isFurnished) file.open = this.#opened[file.id] ?? this.#opensAll ?? file.open;
      file.dataset.isFurnished = true;
      // A file's lines are one stop of the Tab key, and the arrows move among them.
      if (!file.querySelector('.numbers[tabindex="0"]')) file.querySelector("button.numbers")?.setAttribute("tabindex", 0);
    }
    for (const gap of this.querySelectorAll(".pending")) this.#near.observe(gap);
    showRemarks(this);
    this.#showMarks();
  }

  #showMarks() {
    const { remarks, read } = draftsOf(this.dataset.task);
    const live = remarks.filter((each) => each.version === +this.dataset.version);
    for (const file of this.#files) {
      const [tick, note] = file.querySelectorAll("summary [data-when]");
      const count = live.filter((each) => each.name === file.dataset.name).length;
      const words = count ? `${count} remark${count > 1 ? "s" : ""}` : "";
      tick.hidden = !read.includes(file.dataset.content);
      note.hidden = !count;
      if (note.textContent !== words) note.textContent = words;
    }
  }

  #toggled(file) {
    this.#opened[file.id] = file.open;
    for (const gap of file.querySelectorAll(".pending")) {
      this.#near.unobserve(gap);
      this.#near.observe(gap); // which looks at it afresh
    }
    this.#followSoon();
  }

  #clicked(event) {
    const file = event.target.closest(".file");
    if (event.target.closest("summary") && file.open) return this.#keepInSight(file);
    // A finger may tap anywhere on a line, since its number is a small target.
    const isATap = matchMedia("(pointer: coarse)").matches && getSelection().isCollapsed;
    const button = event.target.closest("button") ?? (isATap ? event.target.closest(".row")?.querySelector("button") : null);
    const acts = {
      load: () => this.#load(button.parentElement),
      remark: () => openRemark(this, file, button.closest(".row"), event.shiftKey),
      read: () => this.#finish(file),
      open: () => this.#setAll(true),
      fold: () => this.#setAll(false),
    };
    acts[button?.dataset.review]?.();
  }

  // A long file that folds would leave the reader far below it.
  #keepInSight(file) {
    if (file.getBoundingClientRect().top < 0) file.scrollIntoView();
  }

  #setAll(isOpen) {
    [this.#opened, this.#opensAll] = [{}, isOpen];
    for (const file of this.#files) file.open = isOpen;
  }

  async #finish(file) {
    changeDrafts(this.dataset.task, (drafts) => (drafts.read = [...new Set([...drafts.read, file.dataset.content])]));
    const { read } = draftsOf(this.dataset.task);
    const isLater = (other) => file.compareDocumentPosition(other) & Node.DOCUMENT_POSITION_FOLLOWING;
    const next = await this.reach((other) => isLater(other) && !read.includes(other.dataset.content));
    file.open = false;
    if (next) next.open = true;
    (next ?? file).firstElementChild.focus({ preventScroll: true });
    if (next) await this.#loadUntil(() => next.querySelector(".code > :not(.pending)"), () => next.querySelector(".pending"));
    (next ?? file).scrollIntoView({ block: next ? "start" : "center" });
  }

  #pressed(event) {
    const step = { ArrowDown: 1, ArrowUp: -1, PageDown: 20, PageUp: -20 }[event.key];
    if (!step || !event.target.matches("button.numbers")) return;
    event.preventDefault();
    const all = [...event.target.closest(".code").querySelectorAll("button.numbers")];
    const next = all[Math.min(Math.max(all.indexOf(event.target) + step, 0), all.length - 1)];
    for (const each of all) each.tabIndex = each === next ? 0 : -1;
    next.focus();
  }

  // The first file on the screen or, if it is open, its first line there.
  #atTheTop() {
    const isBelowTheEdge = (each) => each.getBoundingClientRect().bottom > 0;
    const file = this.getBoundingClientRect().top < innerHeight ? this.#files.find(isBelowTheEdge) : null;
    return (file?.open && [...file.querySelectorAll(".row")].find(isBelowTheEdge)) || file;
  }

  #followSoon() {
    if (this.#isSaving) return;
    this.#isSaving = true;
    requestAnimationFrame(() => {
      this.#isSaving = false;
      const { top, bottom } = this.getBoundingClientRect();
      this.classList.toggle("fills-the-screen", top < 0 && bottom > innerHeight);
      this.#rememberPlace();
    });
  }

  #rememberPlace() {
    if (!this.isConnected || this.#isSettling) return;
    const it = this.#atTheTop();
    const at = it && { file: it.closest(".file").id, line: +it.dataset.line, top: it.getBoundingClientRect().top };
    sessionStorage.setItem(PLACE, JSON.stringify({ of: this.id, opened: this.#opened, opensAll: this.#opensAll, at }));
    if (!history.state) history.replaceState({}, "");
  }

  async #settle(at) {
    const it = at && (await this.reach((file) => file.id === at.file, at.line));
    await new Promise(requestAnimationFrame); // by when the page has taken its own place
    if (it) scrollBy(0, it.getBoundingClientRect().top - at.top);
    this.#isSettling = false;
  }
}

customElements.define("change-files", ChangeFiles);
