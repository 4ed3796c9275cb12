// Accessible names, by the rules that Chromium follows, with two differences: what stands in a text field is
// never part of a name, and the private glyphs of icon fonts are dropped.

/** @param {string} text */
const tidy = (text) => (/[^ -~]| {2}/.test(text) ? text.replace(/[\s\p{Co}\u200b]+/gu, " ") : text).trim();

/**
 * @param {string} text
 * @param {string} transform
 */
function transformed(text, transform) {
  if (transform === "uppercase") return text.toUpperCase();
  if (transform === "lowercase") return text.toLowerCase();
  return transform === "capitalize" ? text.replace(/(?<![\p{L}\p{N}'’])\p{L}/gu, (letter) => letter.toUpperCase()) : text;
}

/**
 * The text of `::before` or `::after`. What follows a slash is its alternative, and wins.
 * @param {Element} element
 * @param {string} pseudo
 */
function generatedText(element, pseudo) {
  const style = getComputedStyle(element, pseudo);
  const { content } = style;
  if (!content.includes('"') || style.display === "none") return "";
  let text = "";
  for (const [token, quoted] of content.matchAll(/[\w-]+\((?:"(?:\\.|[^"\\])*"|[^)])*\)|"((?:\\.|[^"\\])*)"|\//g)) {
    text = token === "/" ? "" : text + (quoted ?? "");
  }
  text = text.replace(/\\([0-9a-f]{1,6}) ?|\\(.)/g, (_, code, plain) => plain ?? String.fromCodePoint(parseInt(code, 16)));
  return style.display === "inline" ? text : ` ${text} `;
}

/** The labels of each control. Asking a control for its own searches the document each time. @type {Map<Node, Map<Element, HTMLLabelElement[]>>} */
const labelsByRoot = new Map();

/** @param {Element} element */
function labelsOf(element) {
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  let labels = labelsByRoot.get(root);
  if (!labels) {
    labels = Map.groupBy(root.querySelectorAll("label"), (label) => /** @type {Element} */ (label.control ?? label));
    labelsByRoot.set(root, labels);
  }
  return labels.get(element) ?? [];
}

/**
 * `seen` ends cycles; `referred` is set below an `aria-labelledby`; `hidden` below a hidden element that it names.
 * @typedef {{ seen: Set<Element>, referred: boolean, hidden: boolean }} Naming
 */

/**
 * @param {Element} element
 * @param {Naming} naming
 */
function innerNames(element, naming) {
  const { textTransform, visibility } = getComputedStyle(element);
  let text = generatedText(element, "::before");
  for (const child of childrenOf(element)) {
    if (child instanceof Text) {
      if (visibility === "visible" || naming.hidden) text += transformed(child.data, textTransform);
    } else if (child instanceof Element && !naming.seen.has(child) && !child.matches("script, style, title, desc")) {
      const { display } = getComputedStyle(child);
      if (!naming.hidden && (display === "none" || child.getAttribute("aria-hidden") === "true")) continue;
      const part = partOfName(child, naming);
      const flows = (display === "inline" || display === "contents") && !child.matches("br, img, svg, [aria-label]");
      text += flows ? part : ` ${part} `;
    }
  }
  return text + generatedText(element, "::after");
}

/**
 * What an element adds to the name of another.
 * @param {Element} element
 * @param {Naming} naming
 * @returns {string}
 */
function partOfName(element, naming) {
  naming.seen.add(element);
  const role = roleOf(element);
  if (role === "textbox") return "";
  if (role === "select" || role === "slider") return valueOf(element, role) ?? "";
  // A submenu or subtree is no part of its item's name.
  if (!naming.referred && element.matches("[role=menu], [role=group], [role=tree]")) return "";
  const text = statedName(element, naming) || innerNames(element, naming);
  return text.trim() ? text : (element.getAttribute("title") ?? text);
}

/**
 * The name that markup gives, as opposed to content.
 * @param {Element} element
 * @param {Naming} naming
 * @returns {string}
 */
function statedName(element, naming) {
  const references = !naming.referred && element.hasAttribute("aria-labelledby") ? element.ariaLabelledByElements : null;
  const referred = references?.map((other) => {
    const hidden = !other.checkVisibility({ visibilityProperty: true }) || other.getAttribute("aria-hidden") === "true";
    if (other === element && element.hasAttribute("aria-label")) return element.getAttribute("aria-label");
    return partOfName(other, { seen: new Set(), referred: true, hidden });
  });
  const stated = referred?.join(" ").trim() || element.getAttribute("aria-label")?.trim();
  if (stated) return stated;

  const labels = "labels" in element ? labelsOf(element).filter((label) => !naming.seen.has(label) && label.checkVisibility()) : [];
  const labelled = labels.map((label) => partOfName(label, naming)).join(" ").trim();
  if (labelled) return labelled;

  if (element instanceof HTMLInputElement) {
    if (element.type === "image") return element.alt || element.value || element.title || "Submit";
    if (element.type === "file") return "Choose File";
    const fallback = { submit: "Submit", reset: "Reset", button: "" }[element.type];
    return fallback === undefined ? "" : (element.getAttribute("value") ?? fallback);
  }
  if (element instanceof HTMLImageElement) return element.alt;
  if (element instanceof HTMLOptionElement) return element.label;
  const caption = element instanceof SVGElement ? "title" : { fieldset: "legend", table: "caption" }[element.localName];
  return (caption && element.querySelector(`:scope > ${caption}`)?.textContent) || "";
}

/**
 * @param {Element} element
 * @returns {Naming}
 */
const startNaming = (element) => ({ seen: new Set([element]), referred: false, hidden: false });

/** @param {Element} element */
const contentText = (element) => tidy(innerNames(element, startNaming(element)));

/**
 * @param {Element} element
 * @param {boolean} fromContent
 */
function nameOf(element, fromContent) {
  const naming = startNaming(element);
  const hint = () => ["title", "placeholder", "aria-placeholder"].map((name) => element.getAttribute(name)).find(Boolean) ?? "";
  const content = () => (fromContent && !(element instanceof HTMLInputElement) ? innerNames(element, naming) : "");
  return tidy(statedName(element, naming)) || tidy(content()) || tidy(hint());
}
