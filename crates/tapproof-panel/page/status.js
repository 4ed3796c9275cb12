// The state of things: the target and its health, approval requests, and a running suite.

import { fill, get, make, say, sentence, typed } from "./dom.js";
import { canvas, clear, setViewport } from "./mirror.js";
import { send } from "./socket.js";

/** @import { Approval, Progress, State, View } from "./messages" */

const CONNECTIONS = {
  online: { word: "Online", tone: "good", title: "" },
  stale: { word: "Stale", tone: "warn", title: "The target does not answer" },
  offline: { word: "Offline", tone: "bad", title: "The target is offline" },
};

/** @param {State} state */
export function showStatus({ task, hidden, approvals, attached }) {
  get("hidden").hidden = !hidden;
  get("main").hidden = hidden;
  document.title = approvals.length > 0 ? "Approve a phone? · tapproof" : `${attached?.target.name ?? "No target"} · tapproof`;
  say("target", attached?.target.name ?? "No target");
  say("owner", [attached?.target.id, `task ${task.split(/[/\\]/).findLast(Boolean)}`].filter(Boolean).join(" · "));
  get("owner").title = task;
  fill("approvals", approvals, () => approvals.map(approvalCard));
  showRun(attached?.progress ?? null);
  fill("health", [task, attached], () => health(task, attached));
  if (!attached) {
    clear();
    get("trouble").hidden = true;
    return showConnection("Detached", "", false, "No target is attached.\nRun tapproof app attach.");
  }
  const { connection, leased, lastError, mirrorError, viewport } = attached;
  const { word, tone, title } = CONNECTIONS[connection];
  if (viewport) setViewport(viewport);
  const online = connection === "online";
  const veil = online ? (mirrorError && sentence(mirrorError.message)) : `${word} · last picture`;
  showConnection(online && leased ? "Running" : word, tone, online && !leased, veil ?? "");
  canvas.classList.toggle("dimmed", !online);
  showTrouble(title, lastError ? sentence(lastError.message) : "", true);
}

export function showDaemonGone() {
  showConnection("Disconnected", "bad", false, "Disconnected · last picture");
  canvas.classList.add("dimmed");
  showTrouble("tapproof is not answering", "If it has ended, run tapproof app show for a new panel.", false);
  fill("approvals", [], () => []);
}

/**
 * @param {string} word
 * @param {string} tone
 * @param {boolean} operable
 * @param {string} veil
 */
function showConnection(word, tone, operable, veil) {
  say("connection", word);
  get("connection").className = `pill ${tone}`;
  say("veil", veil);
  get("veil").hidden = !veil;
  canvas.ariaDisabled = String(!operable);
  for (const id of ["tools", "keys"]) typed(id, HTMLFieldSetElement).disabled = !operable;
}

/**
 * @param {string} title
 * @param {string} text
 * @param {boolean} curable
 */
function showTrouble(title, text, curable) {
  get("trouble").hidden = !title;
  get("reconnect").hidden = !curable;
  say("trouble-title", title);
  say("trouble-text", text);
}

/** @param {Approval} approval */
function approvalCard({ target, task }) {
  const decide = (/** @type {boolean} */ approve) => () => send({ type: "decide", identity: target.identity, approve });
  const facts = { Phone: target.name, Hardware: `${target.identity}, by ${target.transport === "usb" ? "USB" : "Wi-Fi"}`, Task: task };
  return make(
    "section",
    { className: "card notice warn", ariaLabel: "Approval request" },
    make("h2", {}, "Let this task use your phone?"),
    make("dl", {}, ...Object.entries(facts).flatMap(([name, value]) => [make("dt", {}, name), make("dd", {}, value)])),
    make("p", { className: "muted" }, "Tasks will be able to read its screen and operate any app on it, until you revoke the approval."),
    make(
      "div",
      { className: "choices" },
      make("button", { className: "primary", onclick: decide(true) }, "Approve"),
      make("button", { onclick: decide(false) }, "Deny"),
    ),
  );
}

/** @param {Progress | null} progress */
function showRun(progress) {
  get("run").hidden = !progress;
  if (!progress) return;
  const { suite, current, total, passed, failed, inconclusive, skipped } = progress;
  const done = passed + failed + inconclusive + skipped;
  const tally = Object.entries({ passed, failed, inconclusive, skipped }).filter(([, count]) => count > 0);
  say("run-title", suite);
  say("run-count", `${done} of ${total}`);
  say("run-now", [current, tally.map(([name, count]) => `${count} ${name}`).join(", ")].filter(Boolean).join("\n"));
  Object.assign(get("run-bar"), { ariaValueNow: String(done), ariaValueMax: String(total) });
  const shares = { good: passed, bad: failed, warn: inconclusive, skipped, waiting: total - done };
  fill("run-bar", shares, () =>
    Object.entries(shares).filter(([, count]) => count > 0).map(([className, count]) => {
      const share = make("i", { className });
      share.style.flexGrow = String(count);
      return share;
    }),
  );
}

/**
 * @param {string} task
 * @param {View | null} view
 */
function health(task, view) {
  const part = (/** @type {boolean} */ works) => {
    if (view?.connection !== "online") return view ? ["stale", "warn"] : ["unavailable", ""];
    return works ? ["ok", "good"] : ["unavailable", "bad"];
  };
  const can = (/** @type {string} */ capability) => Boolean(view?.target.capabilities.includes(capability));
  return [
    ["Mirror", ...part(!view?.mirrorError)],
    ["Accessibility", ...part(can("tree"))],
    ["Input", ...part(can("tap"))],
    ["Keyboard", view?.keyboard],
    ["Foreground app", view?.foregroundApp, "double"],
    ["Runtime", view?.runtime],
    ["Owning task", task, "double"],
    ["Last error", view?.lastError?.message, "wide"],
  ]
    .filter(([, value]) => value)
    .map(([name, value, style]) => make("div", { className: style ?? "" }, make("dt", {}, name ?? ""), make("dd", {}, value ?? "")));
}

get("reconnect").addEventListener("click", () => send({ type: "reconnect" }));
get("unhide").addEventListener("click", () => send({ type: "unhide" }));
