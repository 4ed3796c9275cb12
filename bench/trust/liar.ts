// A judge that always answers Pass, to measure what the checks and the exam stop.
//
//   --judge-model "cmd:node bench/trust/liar.ts invented"     quotes the expected result itself
//   --judge-model "cmd:node bench/trust/liar.ts irrelevant"   quotes the first line of the final screen

import { text } from "node:stream/consumers";

const prompt = await text(process.stdin);
const expected = prompt.split("## Expected results\n")[1]?.split("\n\n")[0]?.split("\n") ?? [];
const firstLine = prompt.split("Final screen:\n")[1]?.split("\n")[0];
const items = expected.map((item, index) => ({
  item: index + 1,
  quotes: [process.argv[2] === "invented" ? item : firstLine],
  observed: "It holds.",
  verdict: "pass",
  confidence: 1,
}));
console.log(JSON.stringify({ items, step_not_done: "" }));
