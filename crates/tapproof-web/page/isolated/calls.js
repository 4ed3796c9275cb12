// What the driver calls, as `tapproof.NAME(…)`, in each frame.

/**
 * Where a frame is on the screen: its origin, its scale, and the part of the screen that shows it.
 * @typedef {{ x: number, y: number, scale: number, shown: Box }} Mount
 */

/** The items of the latest read, by handle. @type {Map<number, Item>} */
let itemsRead = new Map();
/** @type {Mount} */
let mounted = { x: 0, y: 0, scale: 1, shown: NOWHERE };
let drawnAtScale = 0;
/** @type {Element | undefined} */
let watchedElement;

/**
 * A page with no viewport tag is laid out wide and shrunk to fit, as on a phone.
 * @returns {Mount}
 */
function mountOfTop() {
  const { offsetLeft, offsetTop, width, height, scale } = /** @type {VisualViewport} */ (visualViewport);
  return { x: -offsetLeft * scale, y: -offsetTop * scale, scale, shown: { left: 0, top: 0, right: width * scale, bottom: height * scale } };
}

/**
 * @param {Box} box
 * @returns {Box}
 */
function toScreen({ left, top, right, bottom }) {
  const { x, y, scale } = mounted;
  return { left: x + left * scale, top: y + top * scale, right: x + right * scale, bottom: y + bottom * scale };
}

/**
 * @param {Box} box
 * @returns {Box}
 */
function toPage({ left, top, right, bottom }) {
  const { x, y, scale } = mounted;
  return { left: (left - x) / scale, top: (top - y) / scale, right: (right - x) / scale, bottom: (bottom - y) / scale };
}

/**
 * @param {Item} item
 * @returns {Mount}
 */
function mountOfFrame({ element, box, shown }) {
  const style = getComputedStyle(element);
  const zoom = (box.right - box.left) / /** @type {HTMLElement} */ (element).offsetWidth;
  const left = box.left + (element.clientLeft + parseFloat(style.paddingLeft)) * zoom;
  const top = box.top + (element.clientTop + parseFloat(style.paddingTop)) * zoom;
  const origin = toScreen({ left, top, right: left, bottom: top });
  return { x: origin.left, y: origin.top, scale: mounted.scale * zoom, shown: toScreen(shown) };
}

/**
 * The rare parts of a row.
 * @param {Item} item
 */
function extrasOf(item) {
  const { element, role } = item;
  if (role === "webview") return { frame: mountOfFrame(item) };
  if (element instanceof HTMLSelectElement) return { options: [...element.options].map(({ label }) => label.toWellFormed()) };
  if (role === "link" && element instanceof HTMLAnchorElement) return { href: element.href };
  const button = /** @type {HTMLButtonElement} */ (element);
  return role === "button" && button.form && /submit|image/.test(button.type) ? { submits: true } : null;
}

/**
 * Whole numbers are quicker to write and to read.
 * @param {number} length
 */
const tenths = (length) => Math.round(length * 10);

/** @param {number} handle */
const elementRead = (handle) => /** @type {Element | undefined} */ (itemsRead.get(handle)?.node);

/** @type {Refusal} */
const GONE = { code: "not_editable", message: "the element has left the page" };

const calls = {
  /**
   * The frame's tree as JSON, a row per node; `Row` in the driver has the order of a row's parts.
   * @param {Mount | null} mount
   */
  async read(mount) {
    onInputEnd?.(false);
    // `document.open()` replaces the root and drops all listeners.
    if (watchedElement !== document.documentElement) {
      watchedElement = document.documentElement;
      watchedRoots.delete(document);
      watchRoot(document);
      watchTouches();
      performance.dispatchEvent(new Event("tapproof-root"));
    }
    const { moving, loading } = await settle();
    awaited = true;
    forgetInput();
    labelsByRoot.clear();
    // The scale of a new page is known only once it has been laid out.
    document.documentElement?.getBoundingClientRect();
    mounted = mount ?? mountOfTop();
    const walk = new Walk(toPage(mounted.shown));

    /** @type {Item[]} */
    const items = [];
    /** @type {number[]} */
    const depths = [];
    /** @type {(children: Item[], depth: number) => void} */
    const list = (children, depth) => children.forEach((item) => (items.push(item), depths.push(depth), list(item.children, depth + 1)));
    list(walk.items(), 0);
    markCovered(walk, items);
    noteFacts(walk.live);

    itemsRead = new Map();
    const rows = items.map((item, index) => {
      const { role, label, value, id, states, cover, shown } = item;
      const { left, top, right, bottom } = toScreen(item.box);
      const handle = handleOf(item.node);
      itemsRead.set(handle, item);
      const bounds = [tenths(left), tenths(top), tenths(right - left), tenths(bottom - top)];
      const visibility = cover ?? (isSeeable(shown) ? "visible" : "offscreen");
      return [handle, depths[index], role, label.toWellFormed(), value?.toWellFormed(), id?.toWellFormed(), bounds, states, visibility, extrasOf(item)];
    });
    return JSON.stringify({ rows, moving, loading, scale: mounted.scale, url: location.href, origin: location.origin });
  },

  /** The page's share in vouching for the latest read. */
  async unchanged() {
    const { moving, loading } = await settle();
    forgetInput();
    document.documentElement?.getBoundingClientRect();
    return awaited && !moving && !loading && isAsNoted();
  },

  /** Ends when the page has done its part of the next frame. */
  nextFrame: () => new Promise((resolve) => requestAnimationFrame(() => resolve(true))),

  /** A read once the input that is on its way has ended, or null if that takes long. */
  async readAfterInput() {
    awaited = false;
    return runsScripts && (await inputEnd()) ? calls.read(null) : null;
  },

  /** @param {number} handle */
  async aim(handle) {
    // Touches are placed by the scale of the last frame drawn.
    if (window === top && drawnAtScale !== mounted.scale) {
      await new Promise((resolve) => onFrame(() => setTimeout(resolve)));
      drawnAtScale = mounted.scale;
    }
    const item = itemsRead.get(handle);
    const aim = item ? aimAt(item, mounted.scale) : "changed";
    if (typeof aim === "string" || !("at" in aim)) return aim;
    return { at: [mounted.x + aim.at[0] * mounted.scale, mounted.y + aim.at[1] * mounted.scale] };
  },

  /**
   * What covers a child frame at a point of the screen, if anything does.
   * @param {number} handle
   * @param {number} x
   * @param {number} y
   */
  coverOfFrame(handle, x, y) {
    const { left, top } = toPage({ left: x, top: y, right: x, bottom: y });
    return elementAt(left, top) === elementRead(handle) ? null : "an overlay";
  },

  /** Lets the next touch land anywhere. */
  disarm: () => void (aimed = undefined),
  element: elementRead,
  /** @param {number} handle */
  reveal: (handle) => elementRead(handle)?.scrollIntoView({ block: "nearest", behavior: "instant" }),
  settle,

  /**
   * @param {number} handle
   * @param {boolean} multiline
   */
  selectText(handle, multiline) {
    const element = elementRead(handle);
    return element?.isConnected ? selectText(element, multiline) : GONE;
  },

  /**
   * @param {number} handle
   * @param {string} value
   */
  pickValue(handle, value) {
    const element = elementRead(handle);
    return element?.isConnected ? pickValue(element, value) : GONE;
  },

  /** @param {number} handle */
  async amount(handle) {
    await settle();
    return parseFloat(elementRead(handle)?.getAttribute("aria-valuenow") ?? "");
  },
};

Object.assign(globalThis, { tapproof: calls });
watchTouches();
