// Walks the flat tree once and keeps what a person could see or scroll to.

/** Past these a page is refused; they match `Screen::MAX_DEPTH` and `Screen::MAX_NODES`. */
const MAX_DEPTH = 1000;
const MAX_NODES = 200000;
/** A longer content is a region with a listener, and is read better piece by piece. */
const CLICKABLE_NAME_LENGTH = 200;

/**
 * @typedef {object} Item
 * @property {string} role
 * @property {string} label
 * @property {Node} node What its handle names.
 * @property {Element} element What a finger has to reach.
 * @property {Box} box
 * @property {Box} shown The part of `box` that is on screen.
 * @property {Layer} layer
 * @property {number} states
 * @property {Item[]} children
 * @property {string | null} [value]
 * @property {string | null} [id]
 * @property {"covered" | "behind"} [cover]
 * @property {string} [words] The text of a control when it was read.
 */
/**
 * `shown` is what the ancestors let through now, and `reach` what they would after any scrolling.
 * @typedef {{ shown: Box, reach: Box }} Clip
 */
/**
 * What an element inherits. `anchor` is the clip for absolutely placed descendants.
 * @typedef {{ clip: Clip, anchor: Clip, layer: Layer, pointer: boolean, depth: number, caption: string }} Place
 */
/**
 * Text that flows together, such as `<b>2</b> items left`, with the links and spans in it.
 * @typedef {{ text: string, own: boolean, first?: Node, box?: Box, items: Item[] }} Run
 */

const range = document.createRange();
const UNDRAWN = new Set(["head", "script", "style", "noscript", "template", "title", "desc", "defs", "metadata"]);
const LEAVES = new Set(["input", "textarea", "img", "canvas", "video", "iframe", "frame", "progress", "meter", "option"]);

/** @returns {Run} */
const newRun = () => ({ text: "", own: false, items: [] });

/** One walk. */
class Walk {
  count = 0;
  focused = focusedElement();
  /** @type {Layer[]} */
  layers = [];

  /** @param {Box} screen The part of this frame that is on screen. */
  constructor(screen) {
    this.screen = screen;
    this.window = union(screen, { left: 0, top: 0, right: innerWidth, bottom: innerHeight });
  }

  items() {
    const root = document.documentElement;
    if (!root) return [];
    const rightToLeft = getComputedStyle(root).direction === "rtl";
    const reach = { left: rightToLeft ? -Infinity : -scrollX, top: -scrollY, right: Infinity, bottom: Infinity };
    const clip = { shown: this.screen, reach };
    const place = { clip, anchor: clip, layer: { element: root, box: this.screen }, pointer: false, depth: 0, caption: "" };
    /** @type {Item[]} */
    const items = [];
    this.element(root, place, items, newRun(), () => {});
    return items;
  }

  /**
   * @param {string} role
   * @param {Element} element
   * @param {Box} box
   * @param {Place} place
   * @returns {Item}
   */
  item(role, element, box, { clip, layer }) {
    if (++this.count > MAX_NODES) throw new RangeError(`the page has more than ${MAX_NODES} elements`);
    return { role, label: "", node: element, element, box, shown: overlap(box, clip.shown), layer, states: 0, children: [] };
  }

  /**
   * Adds what is in `parent` to `run`, calling `endRun` wherever the flow of text breaks.
   * @param {Element} parent
   * @param {CSSStyleDeclaration} style
   * @param {Place} place
   * @param {Item[]} items
   * @param {Run} run
   * @param {() => void} endRun
   */
  content(parent, style, place, items, run, endRun) {
    const root = shadowOf(parent);
    if (root) watchRoot(root);
    for (const child of childrenOf(parent)) {
      if (child instanceof Element) this.element(child, place, items, run, endRun);
      else if (child instanceof Text) this.text(child, style, place, run);
    }
  }

  /**
   * @param {Text} node
   * @param {CSSStyleDeclaration} style
   * @param {Place} place
   * @param {Run} run
   */
  text(node, style, place, run) {
    const { data } = node;
    if (!/\S/.test(data)) return void (run.text += data && " ");
    // A caption that its control is named by is not listed a second time.
    if (style.visibility !== "visible" || (place.caption && place.caption.includes(tidy(data)))) return;
    range.selectNodeContents(node);
    const box = boxOf(range);
    if (!isSeeable(overlap(box, place.clip.reach))) return;
    // Margins and floats part words with no space between them.
    const apart = run.box && Math.abs(box.top - run.box.top) < 4 && box.left - run.box.right > 2;
    run.text += (apart ? " " : "") + transformed(data, style.textTransform);
    run.own = true;
    run.first ??= node;
    run.box = run.box ? union(run.box, box) : box;
  }

  /**
   * The items in an element that starts its own lines.
   * @param {Element} element
   * @param {CSSStyleDeclaration} style
   * @param {Place} place
   */
  block(element, style, place) {
    /** @type {Item[]} */
    const items = [];
    const run = newRun();
    const endRun = () => {
      const label = run.own ? tidy(run.text) : "";
      if (label && run.box && run.first) {
        const text = Object.assign(this.item("text", element, run.box, place), { label, node: run.first });
        const [only] = run.items;
        const same = run.items.length === 1 && only.label === label;
        items.push(same ? only : Object.assign(text, { children: run.items }));
      } else {
        for (const item of run.items) items.push(item);
      }
      Object.assign(run, newRun(), { first: undefined, box: undefined });
    };
    this.content(element, style, place, items, run, endRun);
    endRun();
    return items;
  }

  /**
   * @param {Element} element
   * @param {Place} outer
   * @param {Item[]} items
   * @param {Run} run
   * @param {() => void} endRun
   */
  element(element, outer, items, run, endRun) {
    const tag = element.localName;
    if (UNDRAWN.has(tag)) return;
    const style = getComputedStyle(element);
    const { display } = style;
    // A toggle is often a clear input above a drawing of it.
    if (display === "none" || (style.opacity === "0" && tag !== "input" && tag !== "select")) return;
    if (tag === "br") return void (run.text += " ");
    if (outer.depth >= MAX_DEPTH) throw new RangeError(`the page nests more than ${MAX_DEPTH} elements deep`);
    if (display === "contents" && !element.hasAttribute("role")) {
      return this.content(element, style, { ...outer, depth: outer.depth + 1 }, items, run, endRun);
    }

    const toggle = element instanceof HTMLLabelElement ? hiddenToggle(element) : undefined;
    const subject = toggle ?? element;
    const role = roleOf(subject);
    const box = boxOf(element);
    const [place, inner] = placeOf(this, element, style, box, outer);
    const item = this.item(role, element, box, place);
    const control = CONTROLS.has(role);
    if (element instanceof HTMLLabelElement && element.control?.checkVisibility()) {
      inner.caption = nameOf(element.control, false);
    }
    if (control) inner.pointer = true;
    const pointer = inner.pointer && !outer.pointer && !inner.caption;
    const listens = listeners.has(element) || element.hasAttribute("onclick") || element.getAttribute("tabindex") === "0";

    const leaf = LEAVES.has(tag) || role === "textbox" || (role === "select" && !isListBox(element));
    const inline = display === "inline" && !leaf && !(element instanceof SVGElement && tag !== "tspan");
    if (inline && role === "group" && !pointer && !listens && !element.hasAttribute("aria-label")) {
      return this.span(item, style, inner, items, run, endRun);
    }
    if (!leaf && style.contentVisibility !== "hidden") item.children = this.block(element, style, inner);
    if (!isSeeable(box) && item.children.length > 0) {
      item.box = item.children.map((child) => child.box).reduce(union);
      item.shown = overlap(item.box, place.clip.shown);
    }

    const seen = style.visibility === "visible" && isSeeable(overlap(item.box, place.clip.reach));
    const standsIn = TOGGLES.has(role) && !toggle && labelsOf(element).some((label) => hiddenToggle(label));
    if (inner.clip.reach === SCROLLED) item.states |= STATE.SCROLLABLE * Number(inner.clip !== place.clip);
    const wrapper = item.children.length === 1 && CONTROLS.has(item.children[0].role) && areaOf(item.children[0].box) > areaOf(box) / 2;
    const clickable = !control && !wrapper && (pointer || (listens && this.isOneThing(item)));
    const kept = seen && !standsIn ? this.describe(item, subject, clickable) : item.children;

    if (inline && kept.length === 1 && kept[0].label && kept[0].children.length === 0) {
      run.text += element.textContent.replace(/\S(.*\S)?/s, () => kept[0].label);
      run.box = run.box ? union(run.box, item.box) : item.box;
      run.items.push(kept[0]);
    } else if (kept.length > 0 || !display.startsWith("inline")) {
      endRun();
      for (const each of kept) items.push(each);
    }
  }

  /**
   * An inline element with no role. Its text flows on, and it can also be found by its own text.
   * @param {Item} item
   * @param {CSSStyleDeclaration} style
   * @param {Place} place
   * @param {Item[]} items
   * @param {Run} run
   * @param {() => void} endRun
   */
  span(item, style, place, items, run, endRun) {
    const [from, outerItems] = [run.text.length, run.items.length];
    let whole = true;
    this.content(item.element, style, place, items, run, () => ((whole = false), endRun()));
    const label = whole ? tidy(run.text.slice(from)) : "";
    const id = idOf(item.element);
    if (!label || (run.items[outerItems]?.label === label && !id)) return;
    run.items.push(Object.assign(item, { role: "text", label, id, children: run.items.splice(outerItems) }));
  }

  /**
   * Whether an element with a listener is itself the thing to tap, and not a region that listens for its parts.
   * @param {Item} item
   */
  isOneThing(item) {
    /** @type {(item: Item) => boolean} */
    const operable = ({ role, states, children }) => CONTROLS.has(role) || (states & STATE.CLICKABLE) !== 0 || children.some(operable);
    const region = item.element.matches("html, body, ul, ol, table, tbody, form, label, [role=tabpanel]") || item.states & STATE.SCROLLABLE;
    return !region && areaOf(item.box) < areaOf(this.window) / 2 && !item.children.some(operable);
  }

  /**
   * Fills the item in, and gives what stands for it in the tree: itself, or just its children.
   * @param {Item} item
   * @param {Element} subject
   * @param {boolean} clickable
   * @returns {Item[]}
   */
  describe(item, subject, clickable) {
    const { role, children } = item;
    const plain = role === "group" && !clickable;
    const operable = clickable || CONTROLS.has(role);
    item.id = idOf(subject);
    item.node = subject;
    if (!plain || subject.hasAttribute("aria-label") || subject.hasAttribute("aria-labelledby") || subject.localName === "svg") {
      item.label = nameOf(subject, NAMED_BY_CONTENT.has(role));
    }
    if (clickable && !item.label) {
      const words = children.length > 0 ? wordsOf(children) : contentText(subject);
      if (words.length <= CLICKABLE_NAME_LENGTH) item.label = words;
    }
    if (operable && !item.label) item.id ||= nicknameOf(subject);
    if (clickable) item.states |= STATE.CLICKABLE;
    if (operable && item.label && role !== "textbox") item.words = item.element.textContent;
    if (operable || subject.hasAttribute("aria-selected")) item.states |= statesOf(subject, role);
    if (subject === this.focused && subject !== document.body) item.states |= STATE.FOCUSED;
    if (VALUED.has(role)) item.value = valueOf(subject, role);
    if (subject.localName === "svg" && role === "group" && children.length === 0 && item.label) item.role = "image";

    // An element that holds one text is that text.
    const only = children.length === 1 && children[0].role === "text" ? children[0] : undefined;
    const container = role === "dialog" || role === "list" || item.states & STATE.SCROLLABLE;
    if (only && !container && !only.states && !only.id && (!item.label || item.label === only.label)) {
      item.label = only.label;
      item.children = only.children;
      if (role === "group") item.role = "text";
      if (plain && !item.states) Object.assign(item, { box: only.box, shown: only.shown });
    }
    const bare = !item.label && !item.id && !item.states;
    return bare && (role === "image" || (role === "group" && children.length < 2)) ? children : [item];
  }
}

/**
 * @param {Item[]} items
 * @returns {string}
 */
const wordsOf = (items) =>
  items
    .map((item) => item.label || wordsOf(item.children))
    .filter(Boolean)
    .join(" ");

/** @param {Element} element */
const isListBox = (element) => element instanceof HTMLSelectElement && (element.multiple || element.size > 1);

/**
 * The checkbox or radio button that this label stands in for, because it cannot be touched itself.
 * @param {HTMLLabelElement} label
 */
function hiddenToggle(label) {
  const { control } = label;
  if (!(control instanceof HTMLInputElement) || !TOGGLES.has(control.type) || !label.checkVisibility()) return undefined;
  const box = boxOf(control);
  const style = getComputedStyle(control);
  const clipped = style.clip !== "auto" || style.clipPath !== "none" || style.pointerEvents === "none";
  const hidden = !isSeeable(box) || box.right + scrollX < 0 || clipped || style.visibility !== "visible";
  return hidden && isSeeable(boxOf(label)) ? control : undefined;
}
