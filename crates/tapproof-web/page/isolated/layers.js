// What clips an element, and what lies on top of it.

/**
 * An element that floats over others. `behind` is known once something in it has been tested.
 * @typedef {{ element: Element, box: Box, parent?: Layer, behind?: boolean }} Layer
 */

/** Scrolling can bring anything inside a scroller into view. @type {Box} */
const SCROLLED = { left: -Infinity, top: -Infinity, right: Infinity, bottom: Infinity };
/** @type {Box} */
const NOWHERE = { left: 0, top: 0, right: 0, bottom: 0 };
/** An absolutely placed element smaller than this share of the screen is an ornament, not a layer. */
const LAYER_SHARE = 0.02;
/** A layer that takes this share of the screen is a backdrop. */
const BACKDROP_SHARE = 0.9;

/**
 * The place of an element, which is its parent's unless it floats.
 * @param {Walk} walk
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {Place} outer
 * @returns {Place}
 */
function placeOf(walk, element, style, outer) {
  const { position } = style;
  if (position === "static" || position === "relative") return outer;
  // A fixed element in a transformed one scrolls with it, and then has an offset parent.
  const pinned = position === "fixed" && !(/** @type {HTMLElement} */ (element).offsetParent);
  let clip = pinned ? { shown: walk.screen, reach: walk.window } : position === "absolute" ? outer.anchor : outer.clip;
  if (style.clip === "rect(0px, 0px, 0px, 0px)") clip = { shown: NOWHERE, reach: NOWHERE };
  let { layer } = outer;
  const box = boxOf(element);
  const share = areaOf(overlap(box, clip.shown)) / areaOf(walk.screen);
  if (share > (position === "absolute" ? LAYER_SHARE : 0)) walk.layers.push((layer = { element, box, parent: layer }));
  return { clip, anchor: clip, layer, pointer: outer.pointer, caption: outer.caption };
}

/**
 * The place of what is in an element.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {string} display
 * @param {Place} place
 * @param {boolean} pointer
 * @param {string} caption
 * @returns {Place}
 */
function placeInside(element, style, display, place, pointer, caption) {
  const overflow = display === "inline" || element instanceof HTMLInputElement ? "visible" : style.overflow;
  const clip = overflow === "visible" || lendsOverflow(element) ? place.clip : clipOf(element, overflow, place.clip);
  const anchor = clip === place.anchor || (style.position === "static" && style.transform === "none") ? place.anchor : clip;
  const same = clip === place.clip && anchor === place.anchor && pointer === place.pointer && caption === place.caption;
  return same ? place : { clip, anchor, layer: place.layer, pointer, caption };
}

/**
 * The overflow of the root, or else of the body, belongs to the viewport.
 * @param {Element} element
 */
const lendsOverflow = (element) =>
  element === document.documentElement || (element === document.body && getComputedStyle(document.documentElement).overflow === "visible");

/**
 * @param {Element} element
 * @param {string} overflow
 * @param {Clip} outer
 * @returns {Clip}
 */
function clipOf(element, overflow, outer) {
  const [across, down = across] = overflow.split(" ");
  const edge = boxOf(element);
  if (across === "visible") Object.assign(edge, { left: -Infinity, right: Infinity });
  if (down === "visible") Object.assign(edge, { top: -Infinity, bottom: Infinity });
  const reach = overlap(edge, outer.reach);
  const scrolls =
    (/auto|scroll/.test(down) && element.scrollHeight > element.clientHeight + 1) ||
    (/auto|scroll/.test(across) && element.scrollWidth > element.clientWidth + 1);
  return { shown: overlap(edge, outer.shown), reach: scrolls && isSeeable(reach) ? SCROLLED : reach };
}

/**
 * Marks the items that a bar covers or that lie behind a dialog. Only those that meet a layer are hit-tested.
 * @param {Walk} walk
 * @param {Item[]} items
 */
function markCovered(walk, items) {
  const modal = walk.layers.findLast(({ element }) => element.matches(":modal"))?.element;
  const inert = document.querySelector("[inert]") !== null;
  if (walk.layers.length === 0 && !inert) return;
  /** @param {Layer} layer */
  const isBackdrop = ({ box }) => areaOf(overlap(box, walk.screen)) >= areaOf(walk.screen) * BACKDROP_SHARE;

  /** @param {Item} item */
  const test = (item) => {
    const { element, shown } = item;
    if ((modal && !holds(modal, element) && !holds(element, modal)) || (inert && element.closest("[inert]"))) return "behind";
    const [x, y] = [(shown.left + shown.right) / 2, (shown.top + shown.bottom) / 2];
    const over = walk.layers.filter(
      ({ box, element: other }) =>
        x >= box.left && x < box.right && y >= box.top && y < box.bottom && !holds(other, element) && !holds(element, other),
    );
    const hit = over.length > 0 ? elementAt(x, y) : null;
    if (!over.some((layer) => holds(layer.element, hit)) || reaches(item, hit)) return undefined;
    // What lets touches through, like a toast, is in no hit test, and its place in the stack is unknown.
    if (getComputedStyle(element).pointerEvents === "none") return undefined;
    const stack = document.elementsFromPoint(x, y);
    const own = stack.findIndex((other) => holds(element, other) || holds(other, element));
    const above = own < 0 ? stack : stack.slice(0, own);
    return over.some((layer) => isBackdrop(layer) && (above.includes(layer.element) || holds(layer.element, hit))) ? "behind" : "covered";
  };

  /** @type {Item[]} */
  const untested = [];
  for (const item of items) {
    if (areaOf(item.shown) > 0 && (item.children.length === 0 || item.label)) {
      item.cover = test(item);
      item.place.layer.behind = (item.place.layer.behind ?? true) && item.cover === "behind";
    } else {
      untested.push(item);
    }
  }
  // Containers, and what is scrolled away, are behind when the rest of their layer is.
  for (const item of untested) {
    /** @type {Layer | undefined} */
    let layer = item.place.layer;
    while (layer && layer.behind === undefined) layer = layer.parent;
    if (modal ? !holds(modal, item.element) : layer?.behind) item.cover = "behind";
  }
}
