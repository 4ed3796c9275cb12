// Runs in the app's own world, before the app. It watches the timers, frames and requests that the app
// begins, so that "still" and "loading" are facts and not guesses from a quiet time.

/** A longer timer is a toast's life or a timeout, not part of the reaction to an input. */
const SHORT_TIMER_MS = 500;
/** A faster interval is an animation, not a clock. */
const ANIMATION_STEP_MS = 50;
/** Timers and frames that have renewed themselves for longer are a clock or an endless animation. */
const CHAIN_MS = 1000;
/** Nothing but its age tells a first long poll from a slow read. */
const LONG_POLL_MS = { afterInput: 15000, afterLoad: 5000 };

/**
 * A cause, and all the work that follows from it.
 * @typedef {{ began: number, standing: boolean, asked?: Set<string> }} Chain
 */
/**
 * `waits` counts the headers and bodies that the app is waiting for.
 * @typedef {{ chain: Chain, waits: number, until: number, reads: boolean, ended?: boolean, url: string }} Transfer
 */

const now = performance.now.bind(performance);

/** @type {Chain | undefined} */
let running;
let inputSeen = false;
/** @type {Map<number, Chain>} */
const timers = new Map();
/** @type {Map<number, Chain>} */
const pendingFrames = new Map();
/** @type {Set<Transfer>} */
const transfers = new Set();
/** @type {Set<Transfer>} */
const streams = new Set();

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
const cause = () => running ?? { began: now(), standing: false };

// A chain stays current until the next task, so that it carries through the promises that a callback resolves.
const nextTask = new MessageChannel();
nextTask.port1.onmessage = () => (running = undefined);

/** @param {Chain} chain */
function resume(chain) {
  if (!running) nextTask.port2.postMessage(0);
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
  if (inputSeen) return;
  inputSeen = true;
  // What the page was still reading when it was first touched is not what the steps began.
  for (const transfer of transfers) if (transfer.reads) transfer.until = 0;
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
    const short = counts(Number(rest[0]) || 0);
    const ticks = repeats && !short ? { began: chain.began, standing: true } : chain;
    const id = call(
      /** @this {unknown} @param {unknown[]} args */
      function (...args) {
        if (!repeats) pending.delete(id);
        resume(ticks);
        return Reflect.apply(callback, this, args);
      },
      ...rest,
    );
    if (short && !chain.standing) pending.set(id, chain);
    return id;
  });
}

watchCallbacks("setTimeout", timers, (delay) => delay <= SHORT_TIMER_MS, false);
watchCallbacks("setInterval", timers, (delay) => delay <= ANIMATION_STEP_MS, true);
watchCallbacks("requestAnimationFrame", pendingFrames, () => true, false);
for (const [stop, pending] of Object.entries({ clearTimeout: timers, clearInterval: timers, cancelAnimationFrame: pendingFrames })) {
  wrap(window, stop, (call, args) => (pending.delete(args[0]), call(...args)));
}

/**
 * @param {string} method
 * @param {unknown} address
 * @returns {Transfer}
 */
function beginTransfer(method, address) {
  const chain = cause();
  const url = URL.parse(String(address), document.baseURI);
  const reads = /^(get|head)$/i.test(method);
  // A poll asks again what its chain has asked before. Writes in a row are a batch or a retry, until they have
  // gone on for long.
  const question = `${method} ${url?.origin}${url?.pathname}`;
  const again = (chain.asked ??= new Set()).has(question) && now() - chain.began > (reads ? CHAIN_MS : LONG_POLL_MS.afterInput);
  chain.asked.add(question);
  const patience = reads ? LONG_POLL_MS[inputSeen ? "afterInput" : "afterLoad"] : Infinity;
  // An interval that writes may be saving what was typed, so it gets as long as a slow read.
  const polled = reads ? 0 : now() + LONG_POLL_MS.afterLoad;
  const until = again ? 0 : chain.standing ? polled : now() + patience;
  if (url) url.hash = "";
  return { chain, waits: 0, until, reads, url: String(url) };
}

/**
 * Counts the transfer as loading until the returned function is called.
 * @param {Transfer} transfer
 */
function awaitTransfer(transfer) {
  transfer.waits++;
  transfers.add(transfer);
  return () => {
    if (--transfer.waits <= 0) transfers.delete(transfer);
    resume(transfer.chain);
    tell("activity");
  };
}

/** @type {WeakMap<object, Transfer>} */
const transferOf = new WeakMap();

wrap(window, "fetch", (call, args) => {
  const request = args[0] instanceof Request ? args[0] : undefined;
  const transfer = beginTransfer(args[1]?.method ?? request?.method ?? "GET", request?.url ?? args[0]);
  const answered = awaitTransfer(transfer);
  if (transfer.url.startsWith("http")) streams.add(transfer);
  else transfer.ended = true;
  return call(...args)
    .finally(answered)
    .then((/** @type {Response} */ response) => {
      const socketLike = transfer.reads && response.headers.get("content-type")?.includes("event-stream");
      if (!socketLike) transferOf.set(response, transfer);
      return response;
    });
});

for (const name of ["arrayBuffer", "blob", "bytes", "formData", "json", "text"]) {
  wrap(Response.prototype, name, (call, _args, response) => {
    const transfer = transferOf.get(response);
    return transfer ? call().finally(awaitTransfer(transfer)) : call();
  });
}

// A body can be streamed in too many ways to wrap, but its timing entry appears when it has ended.
/** @type {WeakMap<Transfer, () => void>} */
const streamEnds = new WeakMap();
wrap(
  Response.prototype,
  "body",
  (call, _args, response) => {
    const transfer = transferOf.get(response);
    if (transfer && !transfer.ended && !streamEnds.has(transfer)) streamEnds.set(transfer, awaitTransfer(transfer));
    return call();
  },
  "get",
);
new PerformanceObserver((list) => {
  for (const { name } of list.getEntries()) {
    const transfer = streams.values().find(({ url }) => url === name.split("#")[0]);
    if (!transfer) continue;
    transfer.ended = streams.delete(transfer);
    streamEnds.get(transfer)?.();
  }
}).observe({ type: "resource" });

/** @type {WeakMap<XMLHttpRequest, [string, unknown]>} */
const opened = new WeakMap();
wrap(XMLHttpRequest.prototype, "open", (call, args, request) => (opened.set(request, [args[0], args[1]]), call(...args)));
wrap(XMLHttpRequest.prototype, "send", (call, args, request) => {
  const sent = call(...args);
  const target = opened.get(request);
  // A synchronous request has ended by now.
  if (!target || request.readyState === XMLHttpRequest.DONE) return sent;
  const transfer = beginTransfer(...target);
  request.addEventListener("readystatechange", () => resume(transfer.chain), { capture: true });
  request.addEventListener("loadend", awaitTransfer(transfer), { once: true });
  return sent;
});

// These observers report with the next frame, so a page that has any is still only once a frame has passed.
let observesLayout = false;
for (const observer of [ResizeObserver, IntersectionObserver]) {
  wrap(observer.prototype, "observe", (call, args) => ((observesLayout = true), call(...args)));
}

/** @param {Map<number, Chain>} pending */
function anyRecent(pending) {
  for (const [id, chain] of pending) {
    if (now() - chain.began < CHAIN_MS) return true;
    pending.delete(id);
  }
  return false;
}

/** The letters of what is under way: `t`imer, `f`rame, `l`oading, `o`bservers. */
function activity() {
  const loading = transfers.values().some(({ until }) => now() < until);
  return [anyRecent(timers) && "t", anyRecent(pendingFrames) && "f", loading && "l", observesLayout && "o"].filter(Boolean).join("");
}
