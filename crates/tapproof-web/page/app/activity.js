// Runs in the app's own world, before the app. It watches the timers and frames that the app
// begins, so that "still" and "loading" are facts and not guesses from a quiet time.

/** A longer timer is a toast's life or a timeout, not part of the reaction to an input. */
const SHORT_TIMER_MS = 500;
/** A faster interval is an animation, not a clock. */
const ANIMATION_STEP_MS = 50;
/** Timers and frames that have renewed themselves for longer are a clock or an endless animation. */
const CHAIN_MS = 1000;
/** How many `then`s and `await`s in a row a cause is followed through. */
const PROMISE_LINKS = 24;

/**
 * A cause, and all the work that follows from it.
 * @typedef {{ began: number, answered?: number, standing: boolean, asked?: Set<string> }} Chain
 */

const now = performance.now.bind(performance);
const soon = queueMicrotask.bind(window);

/** @type {Chain | undefined} */
let running;
let inputAt = -Infinity;
/** @type {Map<number, Chain>} */
const timers = new Map();
/** @type {Map<number, Chain>} */
const pendingFrames = new Map();

/**
 * Puts `around` in place of a function. A proxy keeps its name, length and native look.
 * @param {any} owner
 * @param {string} name
 * @param {(call: (...args: any[]) => any, args: any[], self: any) => any} around
 * @param {"value" | "get" | "set"} part
 */
function wrap(owner, name, around, part = "value") {
  const property = Object.getOwnPropertyDescriptor(owner, name);
  if (!property?.[part]) return;
  /** @type {ProxyHandler<any>} */
  const trap = { apply: (native, self, args) => around((...given) => Reflect.apply(native, self, given), args, self) };
  Object.defineProperty(owner, name, { ...property, [part]: new Proxy(property[part], trap) });
}

/** @returns {Chain} */
const cause = () => running ?? transferOf.get(window.event?.target ?? window)?.chain ?? { began: now(), standing: false };

let linksLeft = 0;

function release() {
  if (--linksLeft > 0) soon(release);
  else running = undefined;
}

/**
 * Makes a chain current for the promises that a callback resolves, and never for another task: work that an
 * input began must not be taken for a clock's.
 * @param {Chain} chain
 */
function resume(chain) {
  if (linksLeft === 0) soon(release);
  linksLeft = PROMISE_LINKS;
  running = chain;
}

function watchInput() {
  for (const type of ["pointerdown", "pointerup", "touchend", "mousedown", "click", "keydown", "input", "change"]) {
    addEventListener(type, noteInput, { capture: true, passive: true });
  }
}

/** @param {Event} event */
function noteInput(event) {
  if (running && !event.isTrusted) return;
  running = undefined;
  // Neither a poll nor what the page was still reading when it was first touched is what the steps began.
  for (const transfer of transfers) if (transfer.repeated || (transfer.reads && inputAt < 0)) transfer.until = 0;
  inputAt = now();
}

/**
 * @param {string} start
 * @param {Map<number, Chain>} pending
 * @param {(delay: number) => boolean} counts
 * @param {boolean} repeats
 */
function watchCallbacks(start, pending, counts, repeats) {
  wrap(window, start, (call, [callback, ...rest]) => {
    if (typeof callback !== "function") return call(callback, ...rest);
    const chain = cause();
    const delay = Number(rest[0]) || 0;
    const short = counts(delay);
    // An interval that an input starts is a clock only from its second tick on.
    const firstTick = repeats && !short && delay <= SHORT_TIMER_MS && inputAt >= 0;
    const ticks = repeats && !short ? { began: chain.began, standing: true } : chain;
    const id = call(
      /** @this {unknown} @param {unknown[]} args */
      function (...args) {
        if (!repeats || firstTick) pending.delete(id);
        resume(ticks);
        return Reflect.apply(callback, this, args);
      },
      ...rest,
    );
    if ((short || firstTick) && !chain.standing) pending.set(id, chain);
    return id;
  });
}

watchCallbacks("setTimeout", timers, (delay) => delay <= SHORT_TIMER_MS, false);
watchCallbacks("setInterval", timers, (delay) => delay <= ANIMATION_STEP_MS, true);
watchCallbacks("requestAnimationFrame", pendingFrames, () => true, false);
for (const [stop, pending] of Object.entries({ clearTimeout: timers, clearInterval: timers, cancelAnimationFrame: pendingFrames })) {
  wrap(window, stop, (call, args) => (pending.delete(args[0]), call(...args)));
}

// The driver draws frames on demand, so it has to hear that one is wanted.
const nativeFrame = requestAnimationFrame.bind(window);
let frameWanted = false;
wrap(window, "requestAnimationFrame", (call, args) => {
  if (!frameWanted) {
    frameWanted = true;
    nativeFrame(() => (frameWanted = false));
    tell("frame");
  }
  return call(...args);
});

// A page learns that it has scrolled with the next frame.
const watchedFrame = requestAnimationFrame.bind(window);
/** @type {Parameters<typeof wrap>[2]} */
const awaitFrame = (call, args) => (watchedFrame(() => {}), call(...args));
for (const name of ["scroll", "scrollTo", "scrollBy", "scrollIntoView"]) {
  for (const owner of [window, Element.prototype]) wrap(owner, name, awaitFrame);
}
for (const name of ["scrollTop", "scrollLeft"]) wrap(Element.prototype, name, awaitFrame, "set");

// These observers report with the next frame, so a page that has any is still only once a frame has passed.
let observesLayout = false;
for (const observer of [ResizeObserver, IntersectionObserver]) {
  wrap(observer.prototype, "observe", (call, args) => ((observesLayout = true), call(...args)));
}

/** @param {Map<number, Chain>} pending */
function anyRecent(pending) {
  for (const [id, chain] of pending) {
    if (now() - (chain.answered ?? chain.began) < CHAIN_MS) return true;
    pending.delete(id);
  }
  return false;
}

/** The letters of what is under way: `t`imer, `f`rame, `l`oading, `o`bservers. */
function activity() {
  const loading = transfers.values().some(({ until }) => now() < until);
  return [anyRecent(timers) && "t", anyRecent(pendingFrames) && "f", loading && "l", observesLayout && "o"].filter(Boolean).join("");
}
