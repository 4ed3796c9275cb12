// Runs in the app's own world. It watches `fetch` and `XMLHttpRequest`, and tells loading from polling.

/** Nothing but its age tells a first long poll from a slow read. */
const LONG_POLL_MS = { afterInput: 15000, afterLoad: 5000 };

/**
 * `waits` counts the headers and bodies that the app is waiting for.
 * @typedef {{ chain: Chain, waits: number, until: number, reads: boolean, repeated: boolean, ended?: boolean, url: string }} Transfer
 */

/** @type {Set<Transfer>} */
const transfers = new Set();
/** @type {Set<Transfer>} */
const streams = new Set();

/**
 * @param {string} method
 * @param {unknown} address
 * @returns {Transfer}
 */
function beginTransfer(method, address) {
  const chain = cause();
  const url = URL.parse(String(address), document.baseURI);
  const reads = /^(get|head)$/i.test(method);
  // A poll asks again what its chain has asked before. So do paging and retries, which end soon and follow an input.
  const question = `${method} ${url?.origin}${url?.pathname}`;
  const repeated = (chain.asked ??= new Set()).has(question);
  chain.asked.add(question);
  const patience = LONG_POLL_MS[inputAt < 0 ? "afterLoad" : "afterInput"];
  let until = reads ? now() + patience : Infinity;
  // The first write of an interval may be saving what was typed.
  if (chain.standing) until = reads || repeated ? 0 : now() + patience;
  else if (repeated) until = chain.began < inputAt ? 0 : chain.began + patience;
  if (url) url.hash = "";
  return { chain, waits: 0, until, reads, repeated, url: String(url) };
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
    // The time that a request takes does not age its chain into a clock.
    if (!transfer.repeated) transfer.chain.answered = now();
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
  transferOf.set(request, transfer);
  request.addEventListener("loadend", awaitTransfer(transfer), { once: true });
  return sent;
});
