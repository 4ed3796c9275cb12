// Whether the page is at rest, and a signal to the driver when it changes.

/** How long a read waits in the page for a frame or timer to pass, which saves asking again. */
const PATIENCE_MS = 40;
/** A scroll has ended when no event came for this long; `scrollend` does not come for all of them. */
const SCROLL_REST_MS = 80;
/** A longer animation is a countdown bar or an ornament. */
const LONGEST_TRANSITION_MS = 1500;
/** A page that has not loaded by now waits for something that may never come, such as a blocked tracker. */
const LONGEST_LOAD_MS = 15000;

/** @param {string} message */
const signal = (message) => /** @type {any} */ (globalThis).tapproofSignal(message);

/** Whether the driver is waiting to hear of a change. It hears once per read. */
let awaited = false;
/** Whether the DOM has changed since the last frame that a read waited for. */
let unframed = false;
/** Whether the app has an event coming with the next frame. */
let owedFrame = false;
let scrolledAt = -Infinity;
let underWay = "";
let animating = false;

function noteChange() {
  if (awaited) signal("changed");
  awaited = false;
}

const mutations = new MutationObserver(() => {
  unframed = true;
  noteChange();
});

// A dialog's `close` comes with a frame.
const dialogs = new MutationObserver(() => (owedFrame = true));

/** @type {Set<Document | ShadowRoot>} */
const watchedRoots = new Set();

/** @param {Event} event */
function noteScroll(event) {
  scrolledAt = event.type === "scroll" ? performance.now() : -Infinity;
  noteChange();
}

/** @param {Document | ShadowRoot} root */
function watchRoot(root) {
  if (watchedRoots.has(root)) return;
  watchedRoots.add(root);
  mutations.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
  dialogs.observe(root, { subtree: true, attributeFilter: ["open"] });
  for (const type of ["scroll", "scrollend"]) root.addEventListener(type, noteScroll, { capture: true, passive: true });
  for (const type of ["input", "focusin", "focusout", "readystatechange", "transitionend", "animationend"]) root.addEventListener(type, noteChange, true);
}

performance.addEventListener("tapproof-activity", noteChange);
performance.addEventListener("tapproof-frame", () => signal("frame"));
performance.addEventListener("tapproof-answer", (event) => (underWay = /** @type {CustomEvent} */ (event).detail));

/** Asks the app's world what is under way; see `activity`. */
function ask() {
  performance.dispatchEvent(new Event("tapproof-ask"));
  return underWay;
}

/**
 * @param {(done: () => void) => unknown} begin
 * @returns {Promise<void>}
 */
const withinPatience = (begin) =>
  new Promise((resolve) => {
    const timer = setTimeout(resolve, PATIENCE_MS);
    begin(() => (clearTimeout(timer), resolve()));
  });

/** Lets the tasks that are already queued run: a framework's render, a hash change, a form's submission. */
const queuedTasks = () => withinPatience((done) => /** @type {any} */ (globalThis).scheduler.postTask(done, { priority: "background" }));

/** @param {() => void} done */
function onFrame(done) {
  requestAnimationFrame(done);
  signal("frame");
}

const nextFrame = () => withinPatience(onFrame);

/** A frame that may run no scripts has no timers either, and nothing to wait for. */
const runsScripts = matchMedia("(scripting: enabled)").matches;

function isAnimating() {
  /** @param {Animation} animation */
  const passing = (animation) => animation.playState === "running" && animation.timeline instanceof DocumentTimeline &&
    Number(animation.effect?.getComputedTiming().endTime) <= LONGEST_TRANSITION_MS && !onlyTints(animation);
  for (const root of watchedRoots) if (!root.isConnected) watchedRoots.delete(root);
  return watchedRoots.values().some((root) => root.getAnimations().some(passing));
}

/**
 * A change of colour moves nothing, and shows or hides nothing.
 * @param {Animation} animation
 */
const onlyTints = (animation) => animation instanceof CSSTransition && /color$|shadow$|^(fill|stroke|filter)$/.test(animation.transitionProperty);

/** Waits a moment for the app to finish reacting, and tells how things stand then. */
async function settle() {
  if (runsScripts) {
    const until = performance.now() + PATIENCE_MS;
    await queuedTasks();
    for (let work = ask(); performance.now() < until; work = ask()) {
      // An animation that has run out tells the app so with the next frame.
      if (owedFrame || work.includes("f") || (work.includes("o") && unframed) || (animating && !isAnimating())) {
        owedFrame = unframed = animating = false;
        await nextFrame();
      } else if (work.includes("t")) {
        await new Promise((resolve) => setTimeout(resolve, 2));
      } else {
        break;
      }
      await queuedTasks();
    }
  }
  const justEnded = animating;
  animating = isAnimating();
  const scrolling = performance.now() - scrolledAt < SCROLL_REST_MS;
  return {
    moving: /[tf]/.test(underWay) || scrolling || document.readyState === "loading" || animating || justEnded,
    loading: underWay.includes("l") || (document.readyState !== "complete" && performance.now() < LONGEST_LOAD_MS),
  };
}
