// Each choice brings the next set of buttons in by another trick. The buttons touch each other, so a tap that is
// early, late or stale lands on a neighbour. The tricks follow a fixed seed.

/** @param {string} selector */
const one = (selector) => /** @type {HTMLInputElement} */ (document.querySelector(selector));
const [choices, banner, veil] = ["#choices", "#banner", "#veil"].map(one);

let seed = 1;
/** @param {number} limit */
const below = (limit) => Math.floor(((seed = (seed * 48271) % 2147483647) / 2147483647) * limit);
/** @param {string} event */
const record = (event) => navigator.sendBeacon("/record", event);
/** @param {number} ms */
const sleep = (ms) => new Promise((done) => setTimeout(done, ms));
const late = () => fetch(`/late/${below(200)}`);
const shift = () => void (banner.style.height = banner.offsetHeight ? "0" : "40px");

let round = 0;
/** @type {(() => void) | undefined} */
let onTick;

function draw() {
  const labels = ["Red", "Green", "Blue", "Amber", "Violet", "Dead"].map((name) => `${name} ${round}`);
  const shuffled = labels.map((label) => ({ label, rank: below(1000) })).toSorted((a, b) => a.rank - b.rank);
  choices.replaceChildren(...shuffled.map(({ label }) => Object.assign(document.createElement("button"), { textContent: label })));
}

/** @type {(() => unknown)[]} */
const TRICKS = [
  draw,
  () => (draw(), choices.animate({ translate: ["0 200px", "0 0"] }, 50 + below(200))),
  async () => {
    draw();
    for (let left = 8; left >= 0; left--) {
      choices.style.marginTop = `${left * 25}px`;
      await new Promise(requestAnimationFrame);
    }
  },
  () => late().then(draw),
  () => (draw(), late().then(shift)),
  () => (draw(), sleep(below(200)).then(draw)),
  async () => {
    draw();
    veil.hidden = false;
    await late();
    veil.hidden = true;
  },
  // No input begins these two, so nothing announces them: the clock pushes the buttons about, or replaces them.
  () => (draw(), (onTick = shift)),
  () => (draw(), (onTick = () => choices.replaceChildren(...[...choices.children].map((button) => button.cloneNode(true))))),
];

setInterval(() => {
  one("#clock").textContent = new Date().toISOString();
  onTick?.();
}, 110);
setInterval(() => fetch("/late/100"), 700);

choices.addEventListener("click", ({ target }) => {
  if (!(target instanceof HTMLButtonElement)) return;
  record(target.textContent);
  if (target.textContent.startsWith("Dead")) return;
  one("#result").textContent = `Chose ${target.textContent}.`;
  round++;
  onTick = undefined;
  TRICKS[below(TRICKS.length)]();
});
one("input").addEventListener("input", () => record(`note ${one("input").value}`));
round++;
draw();
