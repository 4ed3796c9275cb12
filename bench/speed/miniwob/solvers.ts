// A script for each kind of task. It gets the instruction, and addresses elements by label, id, role or ref.

import type { Player } from "./player.ts";

type Solver = (player: Player, task: string) => Promise<unknown>;

const quoted = (task: string): string[] => [...task.matchAll(/"([^"]*)"/g)].map((match) => match[1]);
const parts = (pattern: RegExp, task: string): string[] => pattern.exec(task)?.slice(1) ?? [];
const numbers = (task: string): number[] => (task.match(/-?\d+/g) ?? []).map(Number);
const submit = (player: Player) => player.tap("Submit");
const tapFirst = (player: Player, label: string) => player.tapWhere((element) => element.label === label);
const tapQuoted: Solver = (player, task) => tapFirst(player, quoted(task)[0]);

const tick: Solver = async (player, task) => {
  const [list] = parts(/^Select (.*) and click Submit/, task);
  for (const label of list === "nothing" ? [] : list.split(", ")) await player.do("set", "--label", label, "on");
  await submit(player);
};

const searchTabs: Solver = async (player, task) => {
  for (const tab of await player.labels("tab")) {
    await player.tap(tab, "--role", "tab");
    if (await player.has(quoted(task)[0])) return tapQuoted(player, task);
  }
};

/** The cell after the one that says `key`. */
async function lookUp(player: Player, key: string): Promise<string> {
  const cells = await player.labels("cell");
  return cells[cells.indexOf(key) + 1];
}

async function pickDate(player: Player, date: string): Promise<void> {
  const [month, day, year] = numbers(date);
  const wanted = new Date(year, month - 1);
  await player.do("tap", "--id", "datepicker");
  for (;;) {
    const shown = new Date(`1 ${(await player.labels()).find((label) => /^[A-Z][a-z]+ \d{4}$/.test(label))}`);
    if (shown.getTime() === wanted.getTime()) return player.tap(String(day), "--role", "link");
    await player.tap(shown > wanted ? "Prev" : "Next");
  }
}

async function tapInMail(player: Player, sender: string, icon: string): Promise<void> {
  await player.do("scroll-to", "--id", icon, "--near", sender);
  await player.do("tap", "--id", icon, "--near", sender);
}

export const SOLVERS: Record<string, Solver> = {
  "click-button": tapQuoted,
  "click-link": tapQuoted,
  "unicode-test": tapQuoted,
  "click-button-sequence": (player) => player.tap("ONE").then(() => player.tap("TWO")),
  "click-checkboxes": tick,
  "click-checkboxes-large": tick,
  "click-option": tick,
  "click-dialog": (player) => player.tap("Close"),
  "click-dialog-2": (player, task) => player.tap(quoted(task)[0].replace(/^x$/, "Close")),
  "click-tab": (player, task) => player.tap(parts(/(Tab #\d)/, task)[0], "--role", "tab"),
  "click-tab-2": searchTabs,
  "click-collapsible": (player) => player.do("tap", "--role", "tab", "--label", "Section", "--label-match", "prefix").then(() => player.tap("Submit", "--role", "button")),
  "click-collapsible-2": searchTabs,
  "click-menu": async (player, task) => {
    // A submenu opens on hover, which on a phone is a long press.
    const path = task.replace("Select ", "").split(">");
    for (const [depth, label] of path.entries()) await player.tap(label, "--role", "menuitem", ...(depth + 1 < path.length ? ["--long"] : []));
  },
  "click-scroll-list": async (player, task) => {
    const wanted = parts(/^Select (.*) from/, task)[0].split(", ");
    const [{ options = [] }] = await player.all("select");
    await player.do("set", "--role", "select", options.filter((option) => wanted.includes(option)).join(", "));
    await submit(player);
  },
  "choose-list": (player, task) => player.do("set", "--role", "select", parts(/^Select (.*) from/, task)[0]).then(() => submit(player)),
  "choose-date": (player, task) => pickDate(player, task).then(() => submit(player)),
  "enter-date": async (player, task) => {
    const [month, day, year] = parts(/(\d+)\/(\d+)\/(\d+)/, task);
    await player.do("set", "--role", "date", `${year}-${month}-${day}`);
    await submit(player);
  },
  "enter-time": async (player, task) => {
    const [hour, minute, half] = parts(/(\d+):(\d+) (AM|PM)/, task);
    await player.do("set", "--role", "date", `${String((Number(hour) % 12) + (half === "PM" ? 12 : 0)).padStart(2, "0")}:${minute}`);
    await submit(player);
  },
  "enter-text": (player, task) => player.answer("tt", quoted(task)[0]),
  "enter-text-2": (player, task) => player.answer("tt", task.includes("upper") ? quoted(task)[0].toUpperCase() : quoted(task)[0].toLowerCase()),
  "focus-text-2": (player, task) => player.tapWhere(({ role }) => role === "textbox", numbers(task)[0] - 1),
  "copy-paste": async (player) => player.answer("answer-input", (await player.all()).find(({ id }) => id === "to-copy")?.value ?? ""),
  "scroll-text": async (player, task) => {
    const words = (await player.all("textbox"))[0].value?.trim().split(/\s+/) ?? [];
    await player.answer("answer-input", words.at(task.includes("last word") ? -1 : 0)?.replace(/\W/g, "") ?? "");
  },
  "find-word": async (player, task) => {
    const words = (await player.labels())[1].split(" ");
    await player.answer("answer-input", words.at((numbers(task)[0] ?? 0) - 1)?.replace(/\W/g, "") ?? "");
  },
  "simple-arithmetic": async (player) => {
    const [a, sign, b] = (await player.labels())[1].split(" ");
    await player.answer("math-answer", String({ "+": +a + +b, "-": +a - +b }[sign] ?? +a * +b));
  },
  "read-table": async (player, task) => player.answer("tt", await lookUp(player, parts(/value of (.*) into/, task)[0])),
  "read-table-2": async (player) => {
    for (const caption of (await player.labels("text")).filter((label) => label.endsWith(":"))) {
      await player.do("fill", "--role", "textbox", "--near", caption, await lookUp(player, caption.slice(0, -1)));
    }
    await submit(player);
  },
  "use-spinner": async (player, task) => {
    const [wanted] = numbers(task);
    for (let step = 0; step < Math.abs(wanted); step++) await player.tapWhere(({ role }) => role === "button", wanted > 0 ? 0 : 1);
    await submit(player);
  },
  "use-slider": async (player, task) => {
    await player.tapWhere(({ role }) => role === "group");
    const shown = async () => Number((await player.labels("text"))[1]);
    for (let now = await shown(); now !== numbers(task)[0]; now = await shown()) await player.do("press", now < numbers(task)[0] ? "right" : "left");
    await submit(player);
  },
  "use-autocomplete": async (player, task) => {
    const [start, end = ""] = quoted(task);
    await player.fill("tags", start);
    await player.tapWhere(({ label }) => label.startsWith(start) && label.endsWith(end) && label !== task);
    await submit(player);
  },
  "form-sequence-2": async (player, task) => {
    const [radio, number, box] = numbers(task);
    await player.tapWhere(({ role }) => role === "radio", radio - 1);
    await player.answer(`input-${box}`, String(number));
  },
  "navigate-tree": async (player, task) => {
    for (let opened = 0; !(await player.has(quoted(task)[0])); opened++) await player.tapWhere(({ id }) => id === "hitarea" || !!id?.includes("hitarea"), opened);
    await player.tapWhere(({ label }) => label === quoted(task)[0], -1);
  },
  "search-engine": async (player, task) => {
    const place = numbers(task.replace(/"[^"]*"/g, ""))[0] - 1;
    await player.fill("search-text", quoted(task)[0]);
    await player.tap("Search");
    if (place >= 3) await player.tap(String(Math.floor(place / 3) + 1), "--role", "link");
    await player.tapWhere(({ role }) => role === "link", place % 3);
  },
  "phone-book": async (player, task) => {
    const [name, detail] = parts(/Find (.*) in the contact book and click on their (\w+)/, task);
    while (!(await player.has(name))) await player.tap(">");
    const line = (await player.labels()).find((label) => label.toLowerCase().startsWith(`${detail}:`));
    await player.tap(line?.replace(/^\w+: /, "") ?? "");
  },
  "email-inbox-delete": (player, task) => tapInMail(player, parts(/email by (\S+)/, task)[0], "trash"),
  "email-inbox-important": (player, task) => tapInMail(player, parts(/email by (\S+)/, task)[0], "star"),
  "odd-or-even": async (player) => {
    const shown = (await player.labels("text")).slice(1).map(Number);
    for (const [nth, number] of shown.entries()) await player.tapWhere(({ label }) => label === (number % 2 ? "Odd" : "Even"), nth);
    await submit(player);
  },
  "ascending-numbers": async (player) => {
    // The first tap hides the others, so they are tapped where they were.
    const numbered = (await player.all()).slice(1).toSorted((a, b) => a.label.localeCompare(b.label));
    for (const { bounds } of numbered) await player.do("tap", "--at", `${bounds.x + bounds.width / 2},${bounds.y + bounds.height / 2}`);
  },
  "guess-number": async (player) => {
    for (let guess = 0; guess <= 9 && !(await player.has("START")); guess++) await player.answer("tt", String(guess));
  },
  "multi-orderings": async (player, task) => {
    const [Genre, Director, Year] = parts(/for (.*) movies directed by (.*) from year (\d+)/, task);
    for (const [caption, text] of Object.entries({ Genre, Director, Year })) await player.do("fill", "--role", "textbox", "--near", caption, text);
    await submit(player);
  },
  "click-pie": async (player, task) => {
    await player.tap("+");
    await player.tap(quoted(task)[0]);
  },
  terminal: async (player, task) => {
    const enter = (line: string) => player.do("type", line).then(() => player.do("press", "enter"));
    await enter("ls");
    const files = (await player.labels()).join(" ").split("user$ ls")[1].split("user$")[0].trim().split(" ");
    const [ending] = parts(/extension (\.\S+)/, task);
    await enter(`rm ${files.find((file) => (ending ? file.endsWith(ending) : !file.includes(".")))}`);
  },
};
