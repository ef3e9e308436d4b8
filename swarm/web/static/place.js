// The reader's place: in a list that they come back to, on a page that changes, and in a log.

history.scrollRestoration = "manual";

export function rememberPlace(link) {
  const across = document.getElementById("columns")?.scrollLeft;
  history.replaceState({ down: scrollY, across, link: link?.getAttribute("href") }, "");
}

export function takePlace() {
  const { down = 0, across = 0, link } = history.state ?? {};
  const main = document.getElementById("main");
  const taken = [...main.querySelectorAll("a")].find((each) => each.getAttribute("href") === link);
  (taken ?? main).focus({ preventScroll: true });
  scrollTo(0, down);
  document.getElementById("columns")?.scrollTo(across, 0);
  if (!history.state) goToAnchor();
  toTheEnd();
}

export const goToAnchor = () =>
  document.getElementById(location.hash.slice(1))?.scrollIntoView({ block: "center" });

const followedLog = (root = document) => root.querySelector("[data-follow]");

// A log stays at its end, unless the reader has scrolled up in it or has selected some of it.
function isHeld(log) {
  const selection = getSelection();
  const isSelected = !selection.isCollapsed && selection.containsNode(log, true);
  return isSelected || log.scrollHeight - log.scrollTop - log.clientHeight >= 40;
}

// Only a long log's end is shown. While it is held, that part must keep its start.
export function heldOffset() {
  const log = followedLog();
  return log && isHeld(log) ? log.dataset.follow : undefined;
}

export function movesHeldLog(fresh) {
  const [held, next] = [heldOffset(), followedLog(fresh)?.dataset.follow];
  return held && next && held !== next;
}

// What is being read stays where it is, whatever comes or goes above it.
export function keepingPlace(change) {
  const wasHeld = heldOffset();
  const inView = scrollY ? elementsInView() : [];
  change();
  const [element, top] = inView.find(([each]) => each.isConnected) ?? [];
  if (element) scrollBy(0, element.getBoundingClientRect().top - top);
  if (!wasHeld) toTheEnd();
}

function elementsInView() {
  const { left, width } = document.getElementById("main").getBoundingClientRect();
  const found = [0.3, 0.5, 0.7].map((part) => document.elementFromPoint(left + width / 3, innerHeight * part));
  return [getSelection().isCollapsed ? null : getSelection().anchorNode.parentElement, ...found]
    .filter((each) => each?.matches("#main *"))
    .map((each) => each.closest("[data-follow]") ?? each)
    .map((each) => [each, each.getBoundingClientRect().top]);
}

function toTheEnd() {
  const log = followedLog();
  log?.scrollTo(0, log.scrollHeight);
}
