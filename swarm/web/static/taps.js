// The second half of a double tap lands on whatever has come under the finger, and must do nothing.

const SETTLING = 700;
const dialog = document.getElementById("dialog");
let last = { until: 0 };
let timer;
let hasPressedOn = false;

const tapOf = ({ clientX: x, clientY: y, detail }) => ({ x, y, until: detail ? Date.now() + SETTLING : 0 });

// After an act, all near it is deaf. After any other tap, only a button that would act at once.
export function dropEcho(event) {
  const isNear = Date.now() < last.until && Math.hypot(event.clientX - last.x, event.clientY - last.y) < 30;
  if (isNear && (last.isAct || event.target.closest('[data-op][data-title=""]'))) {
    event.preventDefault();
    event.stopImmediatePropagation();
  } else if (last.until !== Infinity) last = tapOf(event);
}

// Gives the function to call once the page shows what the act has done.
export function noteAct(click) {
  const tap = (last = { ...tapOf(click), until: Infinity, isAct: true });
  return () => (tap.until = tapOf(click).until);
}

// A dialog that has just asked something takes no tap, nor a second Enter, until it can have been seen.
export function settleDialog() {
  hasPressedOn = false;
  dialog.classList.add("settling");
  clearTimeout(timer);
  timer = setTimeout(() => dialog.classList.remove("settling"), SETTLING);
}

const isSettling = () => dialog.classList.contains("settling");

dialog.addEventListener("pointerdown", () => isSettling() && settleDialog());
dialog.addEventListener("focusin", () => (hasPressedOn = true));
addEventListener("keydown", (event) => {
  if (!["Enter", " "].includes(event.key) || event.target.matches("textarea")) return;
  const isEcho = event.repeat || (dialog.open && isSettling() && !hasPressedOn);
  const wouldAct = event.target.matches("button") || (dialog.open && event.key === "Enter");
  if (isEcho && wouldAct) event.preventDefault();
});
dialog.addEventListener("input", () => (hasPressedOn = true));
