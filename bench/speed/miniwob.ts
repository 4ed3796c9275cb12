// MiniWoB++ tasks, solved by scripts that see only what tapproof shows. Each task's own reward is the judge.

import { globSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { folder, type Handler } from "../../examples/apps/site.ts";
import { row, table } from "./measure.ts";
import { Player } from "./miniwob/player.ts";
import { SOLVERS } from "./miniwob/solvers.ts";
import type { Rig } from "./rig.ts";

const EPISODES = 3;

/** Seeds the task, lifts its time limit of ten seconds, and reports each reward. Its layout is left alone. */
const HARNESS = `<script>
  Math.seedrandom("tapproof");
  core.EPISODE_MAX_TIME = 120000;
  const end = core.endEpisode;
  core.endEpisode = (reward, ...rest) => (navigator.sendBeacon("/reward", String(reward)), end(reward, ...rest));
</script>`;

export async function miniwob(rig: Rig): Promise<void> {
  const [pages] = globSync(join(import.meta.dirname, ".venv/lib/*/site-packages/miniwob/html"));
  const rewards: number[] = [];
  const reward: Handler = async (_path, request, response) => {
    rewards.push(Number(await text(request)));
    response.end();
  };
  const harnessed = (path: string, body: Buffer) => (path.endsWith(".html") ? body + HARNESS : body);
  const origin = await rig.serve({ "/reward": reward, "/wob/": folder(pages, harnessed) });

  const kinds = Object.entries(SOLVERS).filter(([kind]) => new RegExp(process.env.KINDS ?? "").test(kind));
  const failed = new Set<string>();
  let [solved, commands] = [0, 0];
  for (const [kind, solve] of kinds) {
    await using tool = await rig.tapproof(`${origin}/wob/miniwob/${kind}.html`);
    const player = new Player(tool);
    try {
      for (let episode = 0; episode < EPISODES; episode++) {
        rewards.length = 0;
        await solve(player, await player.start());
        for (let waited = 0; rewards.length === 0 && waited < 2000; waited += 10) await sleep(10);
        if (rewards[0] !== 1) throw new Error(`the reward was ${rewards[0]}`);
        solved++;
      }
    } catch (error) {
      failed.add(kind);
      console.error(`${kind}: ${error}\n${await tool.run("snapshot")}`);
    }
    commands += player.actions;
  }
  table("MiniWoB++", "Kinds of task", "Episodes with the full reward", "Actions", "Kinds that failed");
  row(String(kinds.length), `${solved} of ${kinds.length * EPISODES}`, String(commands), [...failed].join(", ") || "none");
}
