// A person's pointer, wheel and keys in the mirror, by the mode that is chosen.

import { get, say, typed } from "./dom.js";
import * as inspector from "./inspector.js";
import { canvas, inside, pointOf, size } from "./mirror.js";
import { send } from "./socket.js";

/** @import { Point } from "./messages" */
/** @typedef {"touch" | "inspect" | "expect"} Mode */

/** @type {Record<Mode, string>} */
const HINTS = {
  touch: "Click, drag, scroll and type in the mirror. Hover over an element to see its command.",
  inspect: "Click an element to keep it here. In the mirror, the arrow keys choose one and Enter taps it.",
  expect: "Click an element to expect it as it is now, or choose it with the arrow keys and Enter.",
};

/** Tab is missing on purpose: it must lead out of the mirror. @type {Record<string, string | undefined>} */
const KEYS = {
  Enter: "enter",
  Backspace: "delete",
  Escape: "escape",
  ArrowUp: "up",
  ArrowDown: "down",
  ArrowLeft: "left",
  ArrowRight: "right",
};

/** @type {Mode} */
let mode = "touch";
/** The pointer that is down. @type {number | undefined} */
let finger;
let restTimer = 0;
let wheeled = 0;

/** @param {Mode} chosen */
export function setMode(chosen) {
  lift();
  canvas.dataset.mode = mode = chosen;
  for (const radio of get("tools").querySelectorAll("input")) radio.checked = radio.value === mode;
  say("hint", HINTS[mode]);
  inspector.release();
}

export function currentMode() {
  return mode;
}

function lift() {
  if (finger !== undefined) send({ type: "cancel" });
  finger = undefined;
}

/**
 * Listens in the mirror while the target can be operated.
 * @template {keyof HTMLElementEventMap} Name
 * @param {Name} name
 * @param {(event: HTMLElementEventMap[Name]) => void} listener
 */
function on(name, listener) {
  canvas.addEventListener(name, (event) => canvas.ariaDisabled !== "true" && listener(event), { passive: false });
}

/**
 * @param {Point} from
 * @param {number} by
 */
function scroll(from, by) {
  send({ type: "scroll", from, to: inside({ x: from.x, y: from.y - by }) });
}

on("pointerdown", (event) => {
  if (event.button !== 0 || finger !== undefined) return;
  clearTimeout(restTimer);
  const at = pointOf(event);
  if (mode === "inspect") return inspector.pin(at);
  if (mode === "expect") return send({ type: "expect", at });
  finger = event.pointerId;
  canvas.setPointerCapture(finger);
  send({ type: "down", at });
});

on("pointermove", (event) => {
  const at = pointOf(event);
  clearTimeout(restTimer);
  if (event.pointerId === finger) send({ type: "move", at });
  // While touching, only a resting pointer reads the tree, so that a click never waits for a read.
  else restTimer = setTimeout(() => inspector.hover(at), mode === "touch" ? 250 : 0);
});

canvas.addEventListener("pointerup", (event) => {
  if (event.pointerId !== finger) return;
  finger = undefined;
  send({ type: "up", at: pointOf(event) });
});
canvas.addEventListener("pointerleave", () => clearTimeout(restTimer));
canvas.addEventListener("pointercancel", lift);
addEventListener("blur", lift);

on("wheel", (event) => {
  event.preventDefault();
  const { height } = size();
  if (wheeled === 0) {
    setTimeout(() => {
      // A shorter drag would be taken for a tap.
      const distance = Math.min(Math.max(Math.abs(wheeled), height / 20), height / 2);
      const from = pointOf(event);
      const room = wheeled > 0 ? from.y : height - from.y;
      if (wheeled !== 0 && room > height / 20) scroll(from, Math.sign(wheeled) * distance);
      wheeled = 0;
    }, 80);
  }
  wheeled += (event.deltaY * height) / canvas.clientHeight;
});

on("keydown", (event) => {
  if ((event.ctrlKey && !event.altKey) || event.metaKey) return;
  const { width, height } = size();
  const page = { PageDown: 0.35, PageUp: -0.35 }[event.key];
  if (page) scroll({ x: width / 2, y: height / 2 }, page * height);
  else if (!(mode === "touch" ? forward(event.key) : choose(event.key))) return;
  event.preventDefault();
});

/** @param {string} name */
function forward(name) {
  const key = KEYS[name];
  if (key) send({ type: "key", key });
  else if (/^.$/u.test(name)) send({ type: "text", text: name });
  else return false;
  return true;
}

/** @param {string} name */
function choose(name) {
  const by = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 }[name];
  const at = inspector.middle();
  if (by) inspector.walk(by);
  else if (name === "Enter" && at) {
    for (const type of /** @type {("expect" | "down" | "up")[]} */ (mode === "expect" ? ["expect"] : ["down", "up"])) {
      send({ type, at });
    }
    inspector.release();
  } else return false;
  return true;
}

document.addEventListener("paste", (event) => {
  const text = event.clipboardData?.getData("text");
  if (text && mode === "touch" && document.activeElement === canvas) send({ type: "text", text });
});

// A canvas cannot host an input method, so composed text, such as Japanese, goes through this field.
const typing = typed("typing", HTMLInputElement);
typing.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  send(typing.value ? { type: "text", text: typing.value } : { type: "key", key: "enter" });
  typing.value = "";
});

for (const button of get("keys").querySelectorAll("button")) {
  button.addEventListener("click", () => send({ type: "key", key: button.dataset.key ?? "" }));
}
for (const radio of get("tools").querySelectorAll("input")) {
  radio.addEventListener("change", () => setMode(/** @type {Mode} */ (radio.value)));
}
setMode("touch");
