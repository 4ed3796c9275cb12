// Runs in the app's own world. It tells the isolated world what only this world can know: what is under way,
// which elements listen for taps, and the closed shadow roots.
//
// The worlds share nothing but the DOM, so they talk by events. Those go to `performance`, whose listeners
// survive `document.open()`.

const TAP_EVENTS = new Set(["click", "dblclick", "mousedown", "mouseup", "pointerdown", "pointerup", "touchend"]);
const { CustomEvent: Message, Touch: Pointer, TouchEvent: Pointers } = window;

/** @type {WeakRef<Element | ShadowRoot>[]} */
let untold = [];

/**
 * @param {string} topic
 * @param {string} [detail]
 */
function tell(topic, detail) {
  performance.dispatchEvent(new Message(`tapproof-${topic}`, { detail }));
}

/** @param {unknown} target */
function noteListener(target) {
  if (target instanceof Element) untold.push(new WeakRef(target));
}

wrap(EventTarget.prototype, "addEventListener", (call, args, target) => {
  if (TAP_EVENTS.has(args[0])) noteListener(target);
  return call(...args);
});
for (const { prototype } of [HTMLElement, SVGElement]) {
  wrap(prototype, "onclick", (call, args, target) => (args[0] && noteListener(target), call(...args)), "set");
}
wrap(Element.prototype, "attachShadow", (call, args) => {
  const root = call(...args);
  if (root.mode === "closed") untold.push(new WeakRef(root));
  return root;
});

performance.addEventListener("tapproof-root", watchInput);
performance.addEventListener("tapproof-ask", () => {
  // A list of touches is the one part of an event that carries any nodes to another world unchanged.
  const nodes = untold.flatMap((node) => node.deref() ?? []);
  untold = [];
  const touches = nodes.map((target, identifier) => new Pointer({ identifier, target }));
  if (touches.length > 0) performance.dispatchEvent(new Pointers("tapproof-nodes", { touches }));
  tell("answer", activity());
});
watchInput();
