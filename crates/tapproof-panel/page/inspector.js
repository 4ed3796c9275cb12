// The element under the pointer, and the command that addresses it.

import { fill, get, make, say, toast, typed, unbroken } from "./dom.js";
import { canvas, inside, outline } from "./mirror.js";
import { send } from "./socket.js";

/** @import { Inspected, Point } from "./messages" */

/** @type {Inspected | undefined} */
let shown;
/** The point to ask about when the answer on its way has come. @type {Point | undefined} */
let wanted;
let asking = false;
let pinned = false;
const value = typed("value", HTMLInputElement);

/** @param {Point} at */
export function hover(at) {
  if (pinned) return;
  if (asking) wanted = at;
  else send({ type: "inspect", at });
  asking = true;
}

/**
 * Holds the inspector on one element, so that the pointer can cross others on its way to Copy.
 * @param {Point} at
 */
export function pin(at) {
  pinned = false;
  hover(at);
  pinned = true;
}

export function release() {
  pinned = asking = false;
  wanted = undefined;
  outline(undefined);
}

/** @param {number} by */
export function walk(by) {
  send({ type: "walk", place: shown ? shown.place + by : Math.min(by, 0) });
}

/** @param {Inspected | null} element */
export function show(element) {
  asking = Boolean(wanted);
  if (wanted) send({ type: "inspect", at: wanted });
  wanted = undefined;
  outline(canvas.dataset.mode === "touch" ? undefined : element?.bounds);
  if (!element) return;
  shown = element;
  get("element").hidden = false;
  say("element-role", element.role);
  say("element-label", element.label || "(no label)");
  const { command, setting } = element;
  fill("element-command", command, () => unbroken(command));
  get("setter").hidden = !setting;
  value.placeholder = setting?.value ?? "";
  fill("options", setting?.options, () => setting?.options.map((option) => make("option", { value: option })) ?? []);
}

/** The middle of the element that is shown. */
export function middle() {
  const bounds = shown?.bounds;
  return bounds && inside({ x: bounds.x + bounds.width / 2, y: bounds.y + bounds.height / 2 });
}

// A browser's own pop-ups for selects and dates are not in its frames, so those controls are set from here.
get("setter").addEventListener("submit", (event) => {
  event.preventDefault();
  const at = middle();
  if (at && shown) send({ type: "set", at, label: shown.label, value: value.value });
  value.value = "";
});

get("copy").addEventListener("click", () => {
  navigator.clipboard.writeText(shown?.command ?? "").then(
    () => toast("Copied"),
    () => toast("The browser refused the clipboard. Select the command and copy it."),
  );
});
