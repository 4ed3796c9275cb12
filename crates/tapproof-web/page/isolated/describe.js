// Decides what an element that the walk has reached is in the tree, and whether it is there at all.

/** A longer content is a region with a listener, and is read better piece by piece. */
const CLICKABLE_NAME_LENGTH = 200;

/**
 * Whether an element with a listener is itself the thing to tap, and not a region that listens for its parts.
 * @param {Item} item
 * @param {Box} screen
 */
function isOneThing(item, screen) {
  /** @type {(item: Item) => boolean} */
  const operable = ({ role, states, children }) => CONTROLS.has(role) || (states & STATE.CLICKABLE) !== 0 || children.some(operable);
  const region = item.element.matches("html, body, ul, ol, table, tbody, form, label, [role=tabpanel]") || item.states & STATE.SCROLLABLE;
  return !region && areaOf(item.box) < areaOf(screen) / 2 && !item.children.some(operable);
}

/**
 * Whether an element is just the frame of a control, which is then the thing to tap.
 * @param {Item} item
 */
const isAroundControl = ({ box, children }) =>
  children.length === 1 && CONTROLS.has(children[0].role) && areaOf(children[0].box) > areaOf(box) / 2;

/**
 * Fills the item in, and gives what stands for it in the tree: itself, or just its children.
 * @param {Item} item
 * @param {Element} subject
 * @param {boolean} clickable
 * @param {boolean} focused
 * @returns {Item[]}
 */
function describe(item, subject, clickable, focused) {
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
  if (focused && subject !== document.body) item.states |= STATE.FOCUSED;
  if (VALUED.has(role)) item.value = valueOf(subject, role);
  if (subject.localName === "svg" && role === "group" && children.length === 0 && item.label) item.role = "image";

  // An element that holds one text is that text.
  const only = children.length === 1 && children[0].role === "text" ? children[0] : undefined;
  const container = role === "dialog" || role === "list" || item.states & STATE.SCROLLABLE;
  if (only && !container && !only.states && !only.id && (!item.label || item.label === only.label)) {
    item.label = only.label;
    item.children = only.children;
    if (role === "group") item.role = "text";
    if (plain && !item.states) item.box = only.box;
  }
  const bare = !item.label && !item.id && !item.states;
  return bare && (role === "image" || (role === "group" && children.length < 2)) ? children : [item];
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
