// Walks the flat tree once and keeps what a person could see or scroll to.

/** Past these a page is refused; they match `Screen::MAX_DEPTH` and `Screen::MAX_NODES`. */
const MAX_DEPTH = 1000;
const MAX_NODES = 200000;

/**
 * `shown` is what the ancestors let through now, and `reach` what they would after any scrolling.
 * @typedef {{ shown: Box, reach: Box }} Clip
 */
/**
 * What an element inherits. `anchor` is the clip for absolutely placed descendants.
 * @typedef {{ clip: Clip, anchor: Clip, layer: Layer, pointer: boolean, caption: string }} Place
 */

const range = document.createRange();
const UNDRAWN = new Set(["head", "script", "style", "noscript", "template", "title", "desc", "defs", "metadata"]);
const LEAVES = new Set(["input", "textarea", "img", "canvas", "video", "iframe", "frame", "embed", "progress", "meter", "option"]);

/** One walk. Asking for a box is its main cost, so it asks only where no other box will do. */
class Walk {
  count = 0;
  depth = 0;
  focused = focusedElement();
  /** @type {Layer[]} */
  layers = [];
  /** Fields, and elements that may scroll. @type {Element[]} */
  live = [];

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
    const place = { clip, anchor: clip, layer: { element: root, box: this.screen }, pointer: false, caption: "" };
    const flow = new Flow(root, place);
    this.element(root, place, flow);
    return flow.end();
  }

  /**
   * @param {Element} parent
   * @param {CSSStyleDeclaration} style
   * @param {Place} place
   * @param {Flow} flow
   * @param {Box} [box] Stands for the box of the parent's text, if that is all it holds.
   */
  content(parent, style, place, flow, box) {
    if (++this.depth > MAX_DEPTH) throw new RangeError(`the page nests more than ${MAX_DEPTH} elements deep`);
    const root = shadowOf(parent);
    if (root) watchRoot(root);
    const children = childrenOf(parent);
    for (const child of children) {
      if (child instanceof Text) this.text(child, style, place, flow, children.length === 1 ? box : undefined);
      else if (child instanceof Element) this.element(child, place, flow);
    }
    this.depth--;
  }

  /**
   * @param {Text} node
   * @param {CSSStyleDeclaration} style
   * @param {Place} place
   * @param {Flow} flow
   * @param {Box | undefined} box
   */
  text(node, style, place, flow, box) {
    const { data } = node;
    if (!data.trim()) return void (flow.text += data && " ");
    // A caption that its control is named by is not listed a second time.
    if (style.visibility !== "visible" || (place.caption && place.caption.includes(tidy(data)))) return;
    if (!box) {
      range.selectNodeContents(node);
      box = boxOf(range);
    }
    if (isSeeable(overlap(box, place.clip.reach))) flow.addText(node, transformed(data, style.textTransform), box);
  }

  /**
   * @param {Element} element
   * @param {Place} outer
   * @param {Flow} flow
   */
  element(element, outer, flow) {
    const tag = element.localName;
    if (UNDRAWN.has(tag)) return;
    const style = getComputedStyle(element);
    const { display } = style;
    // A toggle is often a clear input above a drawing of it.
    if (display === "none" || (tag !== "input" && tag !== "select" && style.opacity === "0")) return;
    if (tag === "br") return void (flow.text += " ");
    if (display === "contents" && !element.hasAttribute("role")) return this.content(element, style, outer, flow);
    if (++this.count > MAX_NODES) throw new RangeError(`the page has more than ${MAX_NODES} elements`);

    const label = element instanceof HTMLLabelElement ? element : undefined;
    const toggle = label && hiddenToggle(label);
    const role = roleOf(toggle ?? element);
    const control = CONTROLS.has(role);
    const place = placeOf(this, element, style, outer);
    const caption = label?.control?.checkVisibility() ? nameOf(label.control, false) : outer.caption;
    const inner = placeInside(element, style, display, place, control || style.cursor === "pointer", caption);
    if (toggle || tag === "input" || tag === "select" || tag === "textarea" || inner.clip !== place.clip) this.live.push(toggle ?? element);
    const marked = element.hasAttributes();
    const pointer = inner.pointer && !outer.pointer && !caption;
    const listens = listeners.has(element) || (marked && (element.hasAttribute("onclick") || element.getAttribute("tabindex") === "0"));
    const bare = role === "group" && !pointer && !listens;

    const leaf = LEAVES.has(tag) || role === "textbox" || (role === "select" && !isListBox(element));
    const inline = display === "inline" && !leaf && (tag === "tspan" || !(element instanceof SVGElement));
    if (inline && bare && !(marked && element.hasAttribute("aria-label"))) {
      return flow.addSpan(element, inner, () => this.content(element, style, inner, flow));
    }

    const wrapper = bare && !leaf && inner.clip === place.clip && !(marked && idOf(element));
    const item = new Item(role, element, wrapper ? NOWHERE : boxOf(element), place);
    if (!leaf && (inline || style.contentVisibility !== "hidden")) {
      const inside = new Flow(element, inner);
      this.content(element, style, inner, inside, control && isSeeable(item.box) ? item.box : undefined);
      item.children = inside.end();
    }
    if (!isSeeable(item.box)) {
      item.box = item.children.length > 0 ? item.children.map((child) => child.box).reduce(union) : boxOf(element);
    }
    if (inner.clip.reach === SCROLLED && inner.clip !== place.clip) item.states = STATE.SCROLLABLE;

    const seen = isSeeable(overlap(item.box, place.clip.reach)) && style.visibility === "visible";
    const hasStandIn = TOGGLES.has(role) && !toggle && labelsOf(element).some(hiddenToggle);
    const clickable = !control && (pointer || (listens && isOneThing(item, this.window))) && !isAroundControl(item);
    const subject = toggle ?? element;
    const kept = seen && !hasStandIn ? describe(item, subject, clickable, subject === this.focused) : item.children;

    if (inline && kept.length === 1 && kept[0].label && kept[0].children.length === 0) flow.addInline(kept[0]);
    else if (kept.length > 0 || !display.startsWith("inline")) flow.addBlock(kept);
  }
}
