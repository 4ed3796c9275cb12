// Where a finger reaches an element.

/** Chromium moves a touch to any control within this many screen pixels. */
const FINGER_RADIUS = 12;
const OPERABLE = "a[href], button, input, select, textarea, summary, [onclick], [role=button], [role=link], [role=checkbox], [role=switch]";

/** The item that the next tap is meant for. @type {Item | undefined} */
let aimed;

/**
 * Whether a touch on `hit` operates the item, and not a control inside or above it.
 * @param {Item} item
 * @param {Element | null} hit
 */
function reaches({ element, node, role, label, states }, hit) {
  if (!hit) return false;
  if (hit === node || hit.closest("label")?.control === node) return hit === node || !hit.closest("a[href], button");
  const operable = CONTROLS.has(role) || states & STATE.CLICKABLE;
  // Text and icons often let touches through to the control that they are part of.
  if (!holds(element, hit)) return !operable && holds(hit, element);
  const inner = hit.closest(OPERABLE);
  // A tab or an item may be nothing but the link in it.
  const isOnly = (/** @type {Element} */ link) =>
    element.querySelectorAll(OPERABLE).length <= 1 && tidy(link.textContent).toLowerCase() === label.toLowerCase();
  return !inner || inner === element || !holds(element, inner) || isOnly(inner);
}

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
  const drawsTouches = item.element.matches(OPERABLE) && !item.element.querySelector(OPERABLE);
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
  return { covered: name ? JSON.stringify(name) : "an overlay" };
}
