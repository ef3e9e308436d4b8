// Fetches the page that the address names, and again whenever something happens.

import { act, complain, download } from "./actions.js";
import { ask, closeDialog } from "./dialog.js";
import { forgetDrafts } from "./drafts.js";
import { morph } from "./morph.js";
import { goToAnchor, heldOffset, keepingPlace, movesHeldLog, rememberPlace, takePlace } from "./place.js";
import { answerOf, follow, isSignedIn, request, signIn, signOut } from "./server.js";
import { dropEcho } from "./taps.js";
import { showTimes } from "./times.js";

const THEME = "cron-swarm.theme";
const LEAST_GAP = 1000; // between two refreshes, however busy the swarm is
const root = document.documentElement;
const door = document.getElementById("door");
let latest = 0;
let loadedAt = 0;
let isLoading = false;
let isOutdated = false;
let shownPath, timer, following;

// `isRefined`: only a filter has changed, and it keeps the focus.
async function load(isRefined = false) {
  if (!isSignedIn()) return showDoor();
  const path = `/pages/${location.pathname.replace(/^\/(board\/)?/, "")}${location.search}`;
  const turn = ++latest;
  clearTimeout(timer);
  [isLoading, isOutdated] = [true, false];
  try {
    const response = await request(path === shownPath ? withHeldLog(path) : path);
    if (!response.headers.get("Content-Type")?.startsWith("text/html")) await answerOf(response);
    const html = await response.text();
    if (turn === latest) show(html, path, isRefined);
  } catch (error) {
    if (turn === latest && path !== shownPath) complain(error);
  }
  if (turn !== latest) return;
  [isLoading, loadedAt] = [false, Date.now()];
  const every = (document.getElementById("app").dataset.refresh ?? 5) * 1000;
  timer = setTimeout(refresh, isOutdated ? LEAST_GAP : every);
}

function withHeldLog(path) {
  const offset = heldOffset();
  return offset ? `${path}${location.search ? "&" : "?"}held=${offset}` : path;
}

function refresh() {
  isOutdated = true;
  if (isLoading || document.hidden) return;
  clearTimeout(timer);
  timer = setTimeout(load, loadedAt + LEAST_GAP - Date.now());
}

function show(html, path, isRefined) {
  const fresh = new DOMParser().parseFromString(html, "text/html").getElementById("app");
  const { title, count } = fresh.dataset;
  const app = document.getElementById("app");
  if (path === shownPath && movesHeldLog(fresh)) return refresh(); // it was taken hold of meanwhile
  showTimes(fresh);
  document.title = count > 0 ? `(${count}) ${title}` : title;
  door.hidden = true;
  const isSamePage = path === shownPath || isRefined;
  shownPath = path;
  if (isSamePage) return keepingPlace(() => morph(app, fresh));
  app.replaceWith(fresh);
  takePlace();
}

function showDoor() {
  [shownPath, isLoading] = [undefined, false];
  latest++;
  closeDialog();
  document.getElementById("app").replaceChildren();
  document.title = "Sign in · cron-swarm";
  door.hidden = false;
}

async function go(address, { link, isRefined } = {}) {
  if (address && new URL(address, location).href !== location.href) {
    rememberPlace(link);
    history.pushState(null, "", address);
  }
  await load(isRefined);
  if (link) goToAnchor();
}

// A browser has only a few connections to a server, so a hidden tab gives up its own.
function followWhileSeen() {
  following?.abort();
  following = new AbortController();
  if (!document.hidden) follow(refresh, following.signal);
}

function switchTheme() {
  const usual = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme || usual) === "dark" ? "light" : "dark";
  localStorage.setItem(THEME, root.dataset.theme === usual ? "" : root.dataset.theme);
}

// It asks first, since only the swarm's machine can sign the browser in again.
const logout = (button) => ask(button, {}, () => signOut().then(forgetDrafts));

async function clicked(event) {
  const target = event.target.closest("a[href], button");
  if (!target) return;
  const href = target.getAttribute("href");
  if (href?.startsWith("/") && !(event.metaKey || event.ctrlKey || event.shiftKey)) {
    event.preventDefault();
    go(href, { link: target });
  }
  if (target.dataset.op) await act(target, event, go);
  if (target.dataset.download) await download(target.dataset.download);
  const skip = () => document.getElementById("main").focus();
  await { skip, theme: switchTheme, logout, close: closeDialog }[target.dataset.do]?.(target);
}

function filtered({ target }) {
  if (!target.closest("[data-filter]") || !target.checkValidity()) return;
  const address = new URL(location);
  for (const name of ["before", "skip", target.name]) address.searchParams.delete(name);
  if (target.value) address.searchParams.set(target.name, target.value);
  go(address, { isRefined: true });
}

async function start() {
  if (location.pathname === "/login") {
    const link = location.hash.slice(1);
    history.replaceState(null, "", "/");
    const problem = door.querySelector(".problem");
    if (link) await signIn(link).catch((error) => (problem.textContent = error.message));
  }
  await load();
  followWhileSeen();
}

root.dataset.theme = localStorage.getItem(THEME) ?? "";
addEventListener("click", dropEcho, { capture: true });
addEventListener("click", (event) => clicked(event).catch(complain));
addEventListener("change", filtered);
addEventListener("popstate", () => {
  closeDialog();
  load();
});
addEventListener("signed-out", showDoor);
document.addEventListener("visibilitychange", followWhileSeen);
start();
