// Knows when an input has ended, for the read that is sent along with it. Either may arrive first.

/** Whether a tap or a key has ended since the latest read. */
let inputEnded = false;
/** @type {((ended: boolean) => void) | undefined} */
let onInputEnd;

function endInput() {
  inputEnded = true;
  onInputEnd?.(true);
}

/** @param {Event} event */
function endKey(event) {
  if (event.isTrusted) endInput();
}

/** Whether the input has ended, or does so in a moment. */
async function inputEnd() {
  let ended = inputEnded;
  onInputEnd?.(false);
  if (!ended) await withinPatience((done) => (onInputEnd = (truly) => ((ended = truly), (onInputEnd = undefined), done())));
  return ended;
}
