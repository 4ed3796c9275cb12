// The element under the pointer, and the command that addresses it.

import { get, say, toast } from "./dom.js";
import { canvas, outline } from "./mirror.js";
import { send } from "./socket.js";

/** @import { Inspected, Point } from "./messages" */

/** @type {Inspected | undefined} */
let shown;
/** The point to ask about when the answer on its way has come. @type {Point | undefined} */
let wanted;
let asking = false;
let pinned = false;

export function current() {
  return shown;
}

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
  say("element-command", element.command);
}

get("copy").addEventListener("click", () => {
  navigator.clipboard.writeText(shown?.command ?? "").then(
    () => toast("Copied"),
    () => toast("The browser refused the clipboard. Select the command and copy it."),
  );
});
