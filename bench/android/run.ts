// The Android table alone, for a binary that is built already.
//
//   node bench/android/run.ts [--rounds 15] [--binary PATH]

import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { android } from "./android.ts";

const { values } = parseArgs({
  options: {
    binary: { type: "string", default: join(import.meta.dirname, "../../target/release/tapproof") },
    rounds: { type: "string", default: "15" },
  },
});

await android({ binary: resolve(values.binary), rounds: Number(values.rounds) });
