// The agent's actions: listed with their effects, and drawn on the screen as they happen.

import { fill, get, make, say, unbroken } from "./dom.js";
import { drawGesture } from "./mirror.js";

/** @import { Entry, State } from "./messages" */

/** The actions whose gestures are drawn already. Unset until the first state, whose gestures are old.
 * @type {Set<string> | undefined} */
let drawn;

/** @param {State} state */
export function showTimeline({ timeline, touching }) {
  for (const { id, gesture } of timeline) if (gesture && drawn && !drawn.has(id)) drawGesture(gesture);
  drawn = new Set(timeline.filter((entry) => entry.gesture).map((entry) => entry.id));
  const held = touching && timeline.some((entry) => !entry.end && !entry.gesture);
  say("holding", held ? "The agent waits until you let go" : "");
  get("phone").classList.toggle("touched", touching);
  get("no-actions").hidden = timeline.length > 0;
  get("timeline").hidden = timeline.length === 0;
  fill("timeline", timeline, () => timeline.toReversed().map(row));
}

/** @param {Entry} entry */
function row({ step, end }) {
  const tone = end ? (end.failed && "bad") || (end.changed && "good") || "" : "warn";
  const time = make("span", { className: "aside" }, end ? duration(end.durationMs) : "");
  return make("li", { className: tone }, make("code", {}, ...unbroken(step)), time, make("p", {}, end?.effect ?? "Running…"));
}

/** @param {number} milliseconds */
function duration(milliseconds) {
  return milliseconds < 1000 ? `${milliseconds} ms` : `${(milliseconds / 1000).toFixed(1)} s`;
}
