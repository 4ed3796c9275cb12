// The 10-step flow on TodoMVC, stated once for every tool. After each step, the counter and the todos are checked.

/** `label` and `css` address the same element, for tapproof and for its peers. */
export type Input = { fill: string } | { press: "enter" } | { css: string; label: Record<string, string> };

export interface Step {
  inputs: Input[];
  shown: string[];
  /** Texts that the step removes. */
  gone: string[];
}

export const FIELD = "#new-todo";

const [MILK, DOG, RENT, TOKYO] = ["Buy milk", "Walk the dog", "Pay the rent", "東京 🗼"];
const add = (text: string): Input[] => [{ fill: text }, { press: "enter" }];
const filter = (label: string, nth: number): Input[] => [{ css: `#filters li:nth-of-type(${nth}) a`, label: { label } }];

/** Also what leaves the list empty again after the flow. */
export const CLEAR: Input = { css: "#clear-completed", label: { id: "clear-completed" } };

export const FLOW: Step[] = [
  { inputs: add(MILK), shown: ["1 item left", MILK], gone: [] },
  { inputs: add(DOG), shown: ["2 items left", MILK, DOG], gone: [] },
  { inputs: add(RENT), shown: ["3 items left", MILK, DOG, RENT], gone: [] },
  { inputs: [{ css: "#todo-list li:first-child .toggle", label: { role: "checkbox", near: MILK } }], shown: ["2 items left"], gone: [] },
  { inputs: filter("Active", 2), shown: ["2 items left", DOG, RENT], gone: [MILK] },
  { inputs: filter("Completed", 3), shown: ["2 items left", MILK], gone: [DOG, RENT] },
  { inputs: filter("All", 1), shown: ["2 items left", MILK, DOG, RENT], gone: [] },
  { inputs: [CLEAR], shown: ["2 items left", DOG, RENT], gone: [MILK] },
  { inputs: add(TOKYO), shown: ["3 items left", TOKYO], gone: [] },
  { inputs: [{ css: "#toggle-all", label: { id: "toggle-all" } }], shown: ["0 items left"], gone: [] },
];

/** A tapproof verb with its flags and its one bare argument, which is named for MCP. */
export interface Verb {
  name: string;
  flags: Record<string, string | string[]>;
  bare: Record<string, string>;
}

export function verb(input: Input): Verb {
  if ("fill" in input) return { name: "fill", flags: { id: FIELD.slice(1) }, bare: { text: input.fill } };
  return "press" in input ? { name: "press", flags: {}, bare: { key: input.press } } : { name: "tap", flags: input.label, bare: {} };
}

/** The step's last input carries its check. */
export function verbs({ inputs, shown, gone }: Step): Verb[] {
  const all = inputs.map(verb);
  const last = all[all.length - 1];
  return all.with(-1, { ...last, flags: { ...last.flags, "expect-text": shown, "expect-not-text": gone } });
}

export const words = ({ name, flags, bare }: Verb): string[] => [
  name,
  ...Object.values(bare),
  ...Object.entries(flags).flatMap(([flag, values]) => [values].flat().flatMap((value) => [`--${flag}`, value])),
];

/** Words as a line of `batch` or of a case. */
export const stepLine = (all: string[]): string => all.map((word) => (/^[\w-]+$/.test(word) ? word : JSON.stringify(word))).join(" ");

/** The check as an expression in the page. */
export const check = ({ shown, gone }: Step): string =>
  `(text => ${JSON.stringify(shown)}.every(part => text.includes(part)) && !${JSON.stringify(gone)}.some(part => text.includes(part)))(document.body.innerText)`;
