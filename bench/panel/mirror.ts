// Measures the panel's mirror on the web driver: frames a second, the time from a change to its picture, and
// what an open panel adds to a tap. Run: TAPPROOF_BIN=$PWD/target/release/tapproof node bench/panel/mirror.ts
//
// The target page paints the clock as black and white bars, and the panel reads them back from each frame as it
// draws it. Both browsers share this machine's clock.

import { cpus, loadavg } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import type { Page } from "playwright-core";
import { launch, Stage } from "../../crates/tapproof/tests/panel/stage.ts";

const BITS = 20;
const SECONDS = 10;
const ROUNDS = 5;
const TAPS = 10;

const TARGET = `<body style="margin:0;font:16px sans-serif">
  <div id=bars style="display:flex;height:200px">${'<i style="flex:1"></i>'.repeat(BITS)}</div>
  <p><button onclick="mode='animate'">Animate</button> <button onclick="mode='blink'">Blink</button>
  <button onclick="mode='rest'">Rest</button> <button onclick="count.textContent++">Count</button> <b id=count>0</b>
  ${"<p>The quick brown fox jumps over the lazy dog.".repeat(15)}
  <script>
    let mode = "rest";
    const paint = () => {
      const now = Date.now() % 2 ** ${BITS};
      [...bars.children].forEach((bar, bit) => (bar.style.background = (now >> bit) & 1 ? "#fff" : "#000"));
    };
    const frame = () => { if (mode === "animate") { paint(); requestAnimationFrame(frame); } };
    addEventListener("click", () => requestAnimationFrame(frame));
    setInterval(() => mode === "blink" && paint(), 307);
  </script>`;

/** For each new clock reading that the panel draws in the time given, how many milliseconds old it was. */
function ages(page: Page): Promise<number[]> {
  return page.locator("#mirror").evaluate(
    async (canvas: HTMLCanvasElement, { bits, seconds }) => {
      const context = canvas.getContext("2d")!;
      const read = (): number => {
        const { data } = context.getImageData(0, canvas.height / 10, canvas.width, 1);
        const lit = (bit: number): boolean => data[4 * Math.floor(((bit + 0.5) * canvas.width) / bits)] > 127;
        return Array.from({ length: bits }, (_, bit) => (lit(bit) ? 2 ** bit : 0)).reduce((a, b) => a + b);
      };
      const [found, draw]: [number[], typeof context.drawImage] = [[], context.drawImage];
      let last = read();
      context.drawImage = (...parameters: unknown[]): void => {
        Reflect.apply(draw, context, parameters);
        const painted = read();
        if (painted !== last) found.push((Date.now() - painted) % 2 ** bits);
        last = painted;
      };
      await new Promise((done) => setTimeout(done, seconds * 1000));
      context.drawImage = draw;
      return found;
    },
    { bits: BITS, seconds: SECONDS },
  );
}

function spread(values: number[]): string {
  const at = (share: number): string => values.toSorted((a, b) => a - b)[Math.floor(values.length * share)].toFixed(0);
  return `median ${at(0.5)} ms, 95th percentile ${at(0.95)} ms (${values.length} samples)`;
}

await using browser = await launch();
await using stage = new Stage(browser);
await stage.attach("web", await stage.serve(TARGET));
const tap = (label: string): Promise<unknown> => stage.run("app", "tap", "--label", label);

const watching = await stage.open();
await tap("Blink");
console.log(`change to picture: ${spread(await ages(watching))}`);
await tap("Animate");
const moving = await ages(watching);
console.log(`animation: ${(moving.length / SECONDS).toFixed(1)} frames a second, each ${spread(moving)} old`);
await tap("Rest");
await watching.close();

const times: Record<"closed" | "open", number[]> = { closed: [], open: [] };
for (let round = 0; round < ROUNDS; round++) {
  for (const state of ["closed", "open"] as const) {
    const page = state === "open" ? await stage.open() : undefined;
    for (let index = 0; index < TAPS; index++) {
      await sleep(200);
      const began = performance.now();
      await tap("Count");
      times[state].push(performance.now() - began);
    }
    await page?.close();
    await sleep(500);
  }
}
for (const [state, values] of Object.entries(times)) console.log(`tap, panel ${state}: ${spread(values)}`);
console.log(`${cpus().length} × ${cpus()[0].model}, Chromium ${browser.version()}, load ${loadavg()[0].toFixed(1)}`);
