// A thousand actions on a page that animates, loads late and ticks. The page tells the server what really
// happened to it, and each of tapproof's answers is held against that.

import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { folder, type Handler } from "../../examples/apps/site.ts";
import { row, table, verdict } from "./measure.ts";
import type { Rig } from "./rig.ts";

const ACTIONS = 1000;
const COLOURS = ["Red", "Green", "Blue", "Amber", "Violet"];

export async function wrong(rig: Rig): Promise<void> {
  const events: string[] = [];
  const record: Handler = async (_path, request, response) => {
    events.push(await text(request));
    response.end();
  };
  const late: Handler = async (delay, _request, response) => void response.end(await sleep(Number(delay), ""));
  const origin = await rig.serve({ "/record": record, "/late/": late, "/restless/": folder(join(import.meta.dirname, "restless")) });
  await using ours = await rig.tapproof(`${origin}/restless/`);

  const counts = { right: 0, caught: 0, refused: 0, wrong: 0 };
  let round = 1;
  for (let action = 0; action < ACTIONS; action++) {
    const colour = COLOURS[(action * 7 + round) % COLOURS.length];
    const kind = action % 20 === 19 ? "dead" : action % 5 === 2 ? "fill" : "tap";
    const { words, truth } = {
      tap: { words: ["tap", "--label", `${colour} ${round}`, "--expect-text", `Chose ${colour} ${round}.`], truth: `${colour} ${round}` },
      dead: { words: ["tap", "--label", `Dead ${round}`, "--expect-text", "Restless", "--timeout", "300"], truth: `Dead ${round}` },
      fill: { words: ["fill", "--label", "Note", `東京 ${action}`], truth: `note 東京 ${action}` },
    }[kind];
    events.length = 0;
    const { status, output } = await rig.shell.attempt(ours.line(...words));
    for (let waited = 0; events.length === 0 && waited < 1000; waited += 5) await sleep(5);

    const landed = events.length === 1 && events[0] === truth;
    const outcome = (() => {
      if (kind === "dead" && landed) return output.includes("no_effect") ? "caught" : "wrong";
      if (landed) return status === 0 ? "right" : "wrong";
      return status !== 0 && events.length === 0 && !/expectation_not_met|no_effect/.test(output) ? "refused" : "wrong";
    })();
    counts[outcome]++;
    if (outcome === "wrong" || outcome === "refused") console.error(`${outcome}: ${words.join(" ")} gave ${JSON.stringify(events)}\n${output}`);
    round += events.filter((event) => COLOURS.includes(event.split(" ")[0])).length;
  }
  table(`${ACTIONS.toLocaleString("en")} actions on a restless page`, "Done and said so", "Dead buttons caught", "Refused, nothing sent", "Wrong", "Target");
  row(...Object.values(counts).map(String), verdict("none wrong", counts.wrong === 0));
}
