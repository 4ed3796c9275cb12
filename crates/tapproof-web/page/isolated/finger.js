// Where a finger reaches an element, and a guard that keeps a tap from landing anywhere else.

/** Chromium moves a touch to any control within this many screen pixels. */
const FINGER_RADIUS = 12;
/** A tap on something disabled ends with no click, so its end is assumed after this long. */
const CLICK_WAIT_MS = 150;
const OPERABLE = "a[href], button, input, select, textarea, summary, [onclick], [role=button], [role=link], [role=checkbox], [role=switch]";

/** The item that the next tap is meant for. @type {Item | undefined} */
let aimed;
/** Whether the touch in progress came down on something else, and is being kept from the app. */
let strayed = false;
let clickTimer = 0;

/**
 * Whether a touch on `hit` operates the item, and not a control inside or above it.
 * @param {Item} item
 * @param {Element | null} hit
 */
function reaches({ element, node, role, states }, hit) {
  if (!hit) return false;
  if (hit === node || hit.closest("label")?.control === node) return hit === node || !hit.closest("a[href], button");
  const operable = CONTROLS.has(role) || states & STATE.CLICKABLE;
  // Text and icons often let touches through to the control that they are part of.
  if (!holds(element, hit)) return !operable && holds(hit, element);
  const inner = hit.closest(OPERABLE);
  return !inner || inner === element || !holds(element, inner) || wrapsOnly(element, inner);
}

/**
 * A tab or an item may be nothing but the link in it.
 * @param {Element} outer
 * @param {Element} inner
 */
const wrapsOnly = (outer, inner) =>
  outer.querySelectorAll(OPERABLE).length <= 1 && tidy(outer.textContent) === tidy(inner.textContent);

/**
 * Points to try, the likeliest first: the middle of each line, then a grid.
 * @param {Item} item
 * @returns {Generator<[number, number]>}
 */
function* pointsOn(item) {
  const { element, shown } = item;
  const lines = [...element.getClientRects()].map((line) => overlap(line, shown)).filter(isSeeable);
  for (const box of lines.length > 1 ? [...lines, shown] : [shown]) {
    for (const down of [0.5, 0.2, 0.8]) {
      for (const across of [0.5, 0.25, 0.75, 0.05, 0.95]) {
        yield [box.left + (box.right - box.left) * across, box.top + (box.bottom - box.top) * down];
      }
    }
  }
  // A short text beside a control may have room only in the rest of its line.
  if (item.role === "text") yield [(boxOf(element).left + boxOf(element).right) / 2, (shown.top + shown.bottom) / 2];
}

/**
 * @param {Item} item
 * @param {number} scale Screen pixels for each of the page's.
 * @returns {{ at: [number, number] } | { covered: string } | "offscreen" | "changed"}
 */
function aimAt(item, scale) {
  if (!item.node.isConnected) return "changed";
  if (areaOf(item.shown) === 0) return "offscreen";
  const radius = FINGER_RADIUS / scale;
  /** @param {[number, number]} point */
  const isClear = ([x, y]) =>
    [[-1, -1], [1, -1], [-1, 1], [1, 1], [-1, 0], [1, 0], [0, -1], [0, 1]].every(([across, down]) => {
      const near = elementAt(x + across * radius, y + down * radius)?.closest(OPERABLE);
      return !near || holds(near, item.element) || reaches(item, near);
    });
  const drawsTouches = item.element.matches(OPERABLE);
  /** @type {[number, number] | undefined} */
  let at;
  for (const point of pointsOn(item)) {
    if (!reaches(item, elementAt(...point))) continue;
    at ??= point;
    if (drawsTouches || isClear(point)) return ((aimed = item), { at: point });
  }
  // A list or a card that is all controls is swiped, not tapped; the guard refuses a tap there.
  const [middle] = pointsOn(item);
  const top = elementAt(...middle);
  if (at || holds(item.element, top)) return ((aimed = item), { at: at ?? middle });
  const name = top && (nameOf(top, true) || idOf(top));
  return { covered: name ? JSON.stringify(name.slice(0, 60)) : "an overlay" };
}

/** @param {Event} event */
function guardTouch(event) {
  if (!event.isTrusted) return;
  const { type } = event;
  let target = /** @type {Element} */ (event.composedPath()[0]);
  if (type === "pointerdown") {
    const { clientX, clientY } = /** @type {PointerEvent} */ (event);
    if (closedRoots.has(target)) target = elementAt(clientX, clientY) ?? target;
    strayed = aimed !== undefined && !(aimed.node.isConnected && reaches(aimed, target) && saysTheSame(aimed));
    aimed = undefined;
  }
  if (strayed) {
    event.stopImmediatePropagation();
    if (event.cancelable) event.preventDefault();
    if (type === "touchend") ((strayed = false), signal("strayed"));
    return;
  }
  // The pickers of selects and dates are windows of their own, which no tree or picture shows.
  if (type === "mousedown" && target instanceof HTMLSelectElement && !isListBox(target)) (event.preventDefault(), target.focus());
  if (type === "click" && target instanceof HTMLInputElement && /date|select/.test(nativeRole(target))) event.preventDefault();

  if (type === "touchend") {
    const end = () => signal("tapped");
    clickTimer = setTimeout(() => (event.defaultPrevented ? end() : (clickTimer = setTimeout(end, CLICK_WAIT_MS))));
  } else if (type === "mouseup" || type === "click") {
    clearTimeout(clickTimer);
    if (clickTimer) signal("tapped");
    clickTimer = 0;
  }
}

/**
 * A framework may give an element to another row between the read and the touch.
 * @param {Item} item
 */
const saysTheSame = (item) => item.words === undefined || item.words === item.element.textContent;

/** These listeners also make Chromium hit-test every touch against the current layout, not the last frame's. */
function watchTouches() {
  for (const type of ["pointerdown", "pointerup", "touchstart", "touchend", "mousedown", "mouseup", "click"]) {
    addEventListener(type, guardTouch, { capture: true, passive: false });
  }
}
