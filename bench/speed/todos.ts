// The 10-step flow on TodoMVC, stated once for every tool. After each step, the counter and the todos are checked.

/** A todo to type and enter, or an element to tap, which `label` addresses for tapproof and `css` for its peers. */
export type Input = { add: string } | { css: string; label: Record<string, string> };

export interface Step {
  input: Input;
  shown: string[];
  /** Texts that the step removes. */
  gone: string[];
}

export const FIELD = "#new-todo";

const [MILK, DOG, RENT, TOKYO] = ["Buy milk", "Walk the dog", "Pay the rent", "東京 🗼"];
const filter = (label: string, nth: number): Input => ({ css: `#filters li:nth-of-type(${nth}) a`, label: { label } });

/** Also what leaves the list empty again after the flow. */
export const CLEAR: Input = { css: "#clear-completed", label: { id: "clear-completed" } };

export const FLOW: Step[] = [
  { input: { add: MILK }, shown: ["1 item left", MILK], gone: [] },
  { input: { add: DOG }, shown: ["2 items left", MILK, DOG], gone: [] },
  { input: { add: RENT }, shown: ["3 items left", MILK, DOG, RENT], gone: [] },
  { input: { css: "#todo-list li:first-child .toggle", label: { role: "checkbox", near: MILK } }, shown: ["2 items left"], gone: [] },
  { input: filter("Active", 2), shown: ["2 items left", DOG, RENT], gone: [MILK] },
  { input: filter("Completed", 3), shown: ["2 items left", MILK], gone: [DOG, RENT] },
  { input: filter("All", 1), shown: ["2 items left", MILK, DOG, RENT], gone: [] },
  { input: CLEAR, shown: ["2 items left", DOG, RENT], gone: [MILK] },
  { input: { add: TOKYO }, shown: ["3 items left", TOKYO], gone: [] },
  { input: { css: "#toggle-all", label: { id: "toggle-all" } }, shown: ["0 items left"], gone: [] },
];

/** A tapproof verb with its flags and its one bare argument, which is named for MCP. */
export interface Verb {
  name: string;
  flags: Record<string, string | string[] | true>;
  bare: Record<string, string>;
}

export const verb = (input: Input): Verb =>
  "add" in input ? { name: "fill", flags: { id: FIELD.slice(1), submit: true }, bare: { text: input.add } } : { name: "tap", flags: input.label, bare: {} };

/** The step's input with its check. */
export function checkedVerb({ input, shown, gone }: Step): Verb {
  const plain = verb(input);
  return { ...plain, flags: { ...plain.flags, "expect-text": shown, "expect-not-text": gone } };
}

export const words = ({ name, flags, bare }: Verb): string[] => [
  name,
  ...Object.values(bare),
  ...Object.entries(flags).flatMap(([flag, values]) => (values === true ? [`--${flag}`] : [values].flat().flatMap((value) => [`--${flag}`, value]))),
];

/** Words as a line of `batch` or of a case. */
export const stepLine = (all: string[]): string => all.map((word) => (/^[\w-]+$/.test(word) ? word : JSON.stringify(word))).join(" ");

/** The check as an expression in the page. */
export const check = ({ shown, gone }: Step): string =>
  `(text => ${JSON.stringify(shown)}.every(part => text.includes(part)) && !${JSON.stringify(gone)}.some(part => text.includes(part)))(document.body.innerText)`;
