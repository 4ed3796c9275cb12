// The nodes of the tree, and how text that flows together, such as `<b>2</b> items left`, becomes one of them.

class Item {
  label = "";
  states = 0;
  /** @type {Item[]} */
  children = [];
  /** @type {string | null} */
  value = null;
  /** @type {string | null} */
  id = null;
  /** @type {"covered" | "behind" | undefined} */
  cover;
  /** The text of a control when it was read. @type {string | undefined} */
  words;

  /**
   * @param {string} role
   * @param {Element} element What a finger has to reach.
   * @param {Box} box
   * @param {Place} place
   */
  constructor(role, element, box, place) {
    this.role = role;
    this.element = element;
    /** What its handle names. @type {Node} */
    this.node = element;
    this.box = box;
    this.place = place;
  }

  /** The part of it that is on screen. */
  get shown() {
    return overlap(this.box, this.place.clip.shown);
  }
}

/** Collects what is in an element that starts its own lines. A run of text lasts until a block breaks it. */
class Flow {
  /** @type {Item[]} */
  items = [];
  /** The run so far. */
  text = "";
  /** The links and spans in the run. @type {Item[]} */
  parts = [];
  /** The first text of the run that is in no link. @type {Text | undefined} */
  first;
  /** @type {Box | undefined} */
  box;
  /** The box of the innermost span so far. @type {Box | undefined} */
  spanBox;
  /** Whether some of the run is in no span either. */
  loose = false;
  runs = 0;

  /**
   * @param {Element} element
   * @param {Place} place
   */
  constructor(element, place) {
    this.element = element;
    this.place = place;
  }

  /**
   * @param {string} text
   * @param {Box} box
   */
  #add(text, box) {
    // Margins and floats part words with no space between them.
    const apart = this.box && Math.abs(box.top - this.box.top) < 4 && box.left - this.box.right > 2;
    this.text += apart ? ` ${text}` : text;
    this.box = this.box ? union(this.box, box) : box;
    this.spanBox = this.spanBox ? union(this.spanBox, box) : box;
  }

  /**
   * @param {Text} node
   * @param {string} text
   * @param {Box} box
   */
  addText(node, text, box) {
    this.#add(text, box);
    this.first ??= node;
    this.loose = true;
  }

  /** @param {Item} item A link or the like, whose label is part of the sentence. */
  addInline(item) {
    const written = item.words ?? item.element.textContent;
    this.#add((/^\s/.test(written) ? " " : "") + item.label + (/\s$/.test(written) ? " " : ""), item.box);
    this.parts.push(item);
  }

  /**
   * An inline element with no role. Its text flows on, and it can also be found by its own text.
   * @param {Element} element
   * @param {Place} place
   * @param {() => void} addContent
   */
  addSpan(element, place, addContent) {
    const { runs, loose } = this;
    const [from, outerParts] = [this.text.length, this.parts.length];
    this.loose = false;
    const outerBox = this.spanBox;
    this.spanBox = undefined;
    addContent();
    if (runs !== this.runs) return;
    const { spanBox: box, loose: sentence } = /** @type {Flow} */ (this);
    this.loose = loose;
    this.spanBox = outerBox && box ? union(outerBox, box) : (outerBox ?? box);
    const label = tidy(this.text.slice(from));
    const id = idOf(element);
    if (!label || !box || (this.parts[outerParts]?.label === label && !id)) return;
    const span = new Item("text", element, box, place);
    span.label = label;
    span.id = id;
    span.children = this.parts.splice(outerParts);
    if (sentence) span.children = span.children.flatMap(withoutSpans);
    this.parts.push(span);
  }

  /** @param {Item[]} items */
  addBlock(items) {
    this.end();
    for (const item of items) this.items.push(item);
  }

  /** Ends the run, and gives all the items so far. */
  end() {
    const { first, box, items } = this;
    const label = first ? tidy(this.text) : "";
    // A stressed word in a sentence is no element, and must not rival the button that it names.
    const parts = label && this.loose && this.parts.length > 0 ? this.parts.flatMap(withoutSpans) : this.parts;
    if (first && box && label && !(parts.length === 1 && parts[0].label === label)) {
      const text = new Item("text", this.element, box, this.place);
      text.label = label;
      text.node = first;
      text.children = parts;
      items.push(text);
    } else {
      for (const part of parts) items.push(part);
    }
    this.text = "";
    this.parts = [];
    this.first = this.box = this.spanBox = undefined;
    this.loose = false;
    this.runs++;
    return items;
  }
}

/**
 * @param {Item} item
 * @returns {Item[]}
 */
const withoutSpans = (item) => (item.role === "text" && !item.id && !item.states ? item.children.flatMap(withoutSpans) : [item]);
