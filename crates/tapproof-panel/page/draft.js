// The Record button and the case that it builds.

import { fill, get, make, say, typed, unbroken } from "./dom.js";
import { currentMode, setMode } from "./hands.js";
import { send } from "./socket.js";

/** @import { Draft, State } from "./messages" */

const title = typed("draft-title", HTMLInputElement);

/** @param {State} state */
export function showDraft({ draft, recording }) {
  get("record").ariaPressed = String(recording);
  say("record-label", recording ? "Stop" : "Record");
  get("expect-mode").hidden = !recording;
  if (!recording && currentMode() === "expect") setMode("touch");
  get("draft").hidden = !draft;
  if (!draft) return;
  say("draft-state", recording ? "Recording" : "Stopped");
  fill("draft-steps", draft.steps, () => lines(draft.steps, 0));
  fill("draft-expected", draft, () => lines(draft.expected, draft.steps.length));
  say("draft-note", advice(draft));
  typed("draft-save", HTMLButtonElement).disabled = draft.steps.length === 0;
}

export function draftSaved() {
  title.value = "";
}

/**
 * @param {string[]} steps
 * @param {number} first
 */
function lines(steps, first) {
  return steps.map((step, index) => {
    const onclick = () => send({ type: "remove", line: first + index });
    return make("li", {}, make("code", {}, ...unbroken(step)), make("button", { className: "quiet", ariaLabel: `Remove ${step}`, onclick }, "×"));
  });
}

/** @param {Draft} draft */
function advice({ steps, expected, secrets }) {
  if (steps.length === 0) return "Use the app in the mirror. The case will replay from the app's first screen.";
  const notes = expected.length === 0 ? ["Choose Expect, then click what shows that it worked."] : [];
  if (secrets.length > 0) notes.push(`List ${secrets.join(", ")} under secrets in the suite. The value is not recorded.`);
  return notes.join(" ");
}

get("record").addEventListener("click", () => send({ type: "record", on: get("record").ariaPressed !== "true" }));
get("draft-discard").addEventListener("click", () => send({ type: "discard" }));
get("draft-form").addEventListener("submit", (event) => {
  event.preventDefault();
  send({ type: "save", title: title.value });
});
