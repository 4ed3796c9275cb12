// The page as it is drawn: the flat tree through shadow roots and slots, boxes, and lasting names for nodes.

/** @typedef {{ left: number, top: number, right: number, bottom: number }} Box */

/** @type {WeakMap<Element, ShadowRoot>} */
const closedRoots = new WeakMap();
/** Elements that the app listens to for taps. @type {WeakSet<EventTarget>} */
const listeners = new WeakSet();

let nodesTold = 0;

performance.addEventListener("tapproof-nodes", (event) => {
  nodesTold++;
  for (const { target } of /** @type {TouchEvent} */ (event).touches) {
    if (target instanceof ShadowRoot) closedRoots.set(target.host, target);
    else listeners.add(target);
  }
});

/** @param {Element} element */
const shadowOf = (element) => element.shadowRoot ?? closedRoots.get(element);

/**
 * @param {Element} element
 * @returns {Node[]}
 */
function childrenOf(element) {
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  if (assigned.length > 0) return assigned;
  if (element instanceof HTMLDetailsElement && !element.open) return [...element.querySelectorAll(":scope > summary")];
  for (let child = (shadowOf(element) ?? element).firstChild; child; child = child.nextSibling) assigned.push(child);
  return assigned;
}

/**
 * @param {Node} node
 * @returns {Element | null}
 */
function parentOf(node) {
  const parent = /** @type {Element} */ (node).assignedSlot ?? node.parentNode;
  return parent instanceof ShadowRoot ? parent.host : parent instanceof Element ? parent : null;
}

/**
 * @param {Element} outer
 * @param {Element | null} inner
 */
function holds(outer, inner) {
  while (inner && inner !== outer) inner = parentOf(inner);
  return inner === outer;
}

/**
 * The innermost element at a point.
 * @param {number} x
 * @param {number} y
 */
function elementAt(x, y) {
  let found = document.elementFromPoint(x, y);
  for (let inner; found && (inner = shadowOf(found)?.elementFromPoint(x, y)) && inner !== found && holds(found, inner); ) {
    found = inner;
  }
  return found;
}

function focusedElement() {
  let found = document.activeElement;
  for (let inner; found && (inner = shadowOf(found)?.activeElement); ) found = inner;
  return found;
}

/**
 * @param {Box} a
 * @param {Box} b
 * @returns {Box}
 */
const overlap = (a, b) => ({
  left: Math.max(a.left, b.left),
  top: Math.max(a.top, b.top),
  right: Math.min(a.right, b.right),
  bottom: Math.min(a.bottom, b.bottom),
});

/**
 * @param {Box} a
 * @param {Box} b
 * @returns {Box}
 */
const union = (a, b) => ({
  left: Math.min(a.left, b.left),
  top: Math.min(a.top, b.top),
  right: Math.max(a.right, b.right),
  bottom: Math.max(a.bottom, b.bottom),
});

/** @param {Box} box */
const areaOf = (box) => Math.max(0, box.right - box.left) * Math.max(0, box.bottom - box.top);

/**
 * Text for screen readers alone is kept in a box of one pixel, so that much is not seen.
 * @param {Box} box
 */
const isSeeable = (box) => box.right - box.left > 1 && box.bottom - box.top > 1;

/**
 * A plain copy, because each read of a `DOMRect` is a call into the browser.
 * @param {Element | Range} thing
 * @returns {Box}
 */
function boxOf(thing) {
  const { left, top, right, bottom } = thing.getBoundingClientRect();
  return { left, top, right, bottom };
}

/** @type {WeakMap<Node, number>} */
const handles = new WeakMap();
let lastHandle = 0;

/** @param {Node} node */
function handleOf(node) {
  let handle = handles.get(node);
  if (!handle) handles.set(node, (handle = ++lastHandle));
  return handle;
}
