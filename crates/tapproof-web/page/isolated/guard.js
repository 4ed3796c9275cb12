// Keeps a tap from landing on anything but what it was aimed at, and tells the driver when it has ended.

/** A tap on something disabled ends with no click, so its end is assumed after this long. */
const CLICK_WAIT_MS = 150;

/** Whether the touch in progress came down on something else, and is being kept from the app. */
let strayed = false;
/** What the touch in progress rightly came down on, and where that was. @type {{ item: Item, target: Element, box: Box } | undefined} */
let pressed;
/** What was touched and then moved away before Chromium chose the target of the click. @type {Element | undefined} */
let escaped;
let clickTimer = 0;

/**
 * A framework may give an element to another row between the read and the touch.
 * @param {Item} item
 */
const saysTheSame = (item) => item.words === undefined || item.words === item.element.textContent;

/** @param {Event} event */
function swallow(event) {
  event.stopImmediatePropagation();
  if (event.cancelable) event.preventDefault();
}

/** @param {Event} event */
function targetOf(event) {
  const target = /** @type {Element} */ (event.composedPath()[0]);
  return (closedRoots.has(target) && event instanceof MouseEvent && elementAt(event.clientX, event.clientY)) || target;
}

/** @param {Event} event */
function guardTouch(event) {
  if (!event.isTrusted) return;
  const { type } = event;
  const target = targetOf(event);
  if (type === "pointerdown") {
    strayed = aimed !== undefined && !(aimed.node.isConnected && reaches(aimed, target) && saysTheSame(aimed));
    pressed = aimed && { item: aimed, target, box: boxOf(aimed.element) };
    aimed = escaped = undefined;
  }
  if (strayed) {
    swallow(event);
    // `touchend` is no use here: it follows an element out of the document.
    if (type === "pointerup" || type === "pointercancel") signal("strayed");
    return;
  }
  reportEnd(event);

  // The app has had the touch, so the tap cannot be sent again; its click follows the element instead. If the
  // element has been replaced, only one that says the same may have the click.
  if (type === "mousedown" && pressed && !reaches(pressed.item, target)) {
    const { item, box } = pressed;
    const { left, top } = boxOf(item.element);
    const twin = () => item.words !== undefined && (target.closest(OPERABLE) ?? target).textContent === item.words;
    if (item.element.isConnected ? left !== box.left || top !== box.top : !twin()) escaped = pressed.target;
  }
  if (escaped && event instanceof MouseEvent) {
    swallow(event);
    const element = escaped;
    if (type === "mousedown") /** @type {HTMLElement | null} */ (element.closest(OPERABLE))?.focus({ preventScroll: true });
    if (type === "click") escaped = undefined;
    if (element.checkVisibility()) element.dispatchEvent(new PointerEvent(type, event));
    return;
  }

  // The pickers of selects and dates are windows of their own, which no tree or picture shows.
  if (type === "mousedown" && target instanceof HTMLSelectElement && !isListBox(target)) {
    event.preventDefault();
    target.focus();
  }
  if (type === "click" && target instanceof HTMLInputElement && /date|select/.test(nativeRole(target))) event.preventDefault();
}

/**
 * The driver's next call is served after the task that this event is part of, so the app has had it by then.
 * @param {Event} event
 */
function reportEnd(event) {
  const end = () => {
    clearTimeout(clickTimer);
    clickTimer = 0;
    signal("tapped");
    endInput();
  };
  // A long press on something that can be dragged ends with a cancel.
  if (event.type === "pointerup" || event.type === "pointercancel") {
    clickTimer = setTimeout(end, CLICK_WAIT_MS);
  } else if (event.type === "touchend") {
    setTimeout(() => event.defaultPrevented && clickTimer && end());
  } else if (clickTimer && (event.type === "mouseup" || event.type === "click")) {
    end();
  }
}

/** Nothing that is left of one input may be taken for the end of the next. */
function forgetInput() {
  clearTimeout(clickTimer);
  clickTimer = 0;
  inputEnded = strayed = false;
  aimed = pressed = escaped = undefined;
}

/** These listeners also make Chromium hit-test every touch against the current layout, not the last frame's. */
function watchTouches() {
  for (const type of ["pointerdown", "pointerup", "pointercancel", "touchstart", "touchend", "mousedown", "mouseup", "click", "contextmenu"]) {
    addEventListener(type, guardTouch, { capture: true, passive: false });
  }
  addEventListener("keyup", endKey, true);
}
