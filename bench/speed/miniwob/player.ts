// What a solver may do: read tapproof's snapshot, and give tapproof's commands.

import type { Tool } from "../rig.ts";

export interface Element {
  ref: string;
  role: string;
  label: string;
  value?: string;
  id?: string;
  options?: string[];
  bounds: { x: number; y: number; width: number; height: number };
}

export class Player {
  actions = 0;
  #tool: Tool;

  constructor(tool: Tool) {
    this.#tool = tool;
  }

  /** Starts an episode, and gives its instruction. */
  async start(): Promise<string> {
    await this.tap("START");
    return (await this.all())[0].label;
  }

  async do(...words: string[]): Promise<void> {
    this.actions++;
    await this.#tool.run(...words);
  }

  tap(label: string, ...more: string[]): Promise<void> {
    return this.do("tap", "--label", label, ...more);
  }

  fill(id: string, text: string): Promise<void> {
    return this.do("fill", "--id", id, "--", text);
  }

  /** Fills the field and taps Submit. */
  async answer(id: string, text: string): Promise<void> {
    await this.fill(id, text);
    await this.tap("Submit", "--role", "button");
  }

  /** The task's elements, without the scoreboard beside it. */
  async all(role?: string): Promise<Element[]> {
    const { elements } = JSON.parse(await this.#tool.run("snapshot", "--json")) as { elements: Element[] };
    const labelled = elements.map((element) => ({ ...element, label: element.label ?? "" }));
    const board = labelled.findIndex(({ label }) => label.startsWith("Last reward"));
    const inTask = (_: Element, index: number) => index < board || index > labelled.findIndex(({ label }) => label.startsWith("Episodes done"));
    return labelled.filter(inTask).filter((element) => !role || element.role === role);
  }

  async labels(role?: string): Promise<string[]> {
    return (await this.all(role)).map(({ label }) => label);
  }

  /** Taps by ref the `nth` element that fits, for those that no label tells apart. */
  async tapWhere(fits: (element: Element) => boolean, nth = 0): Promise<void> {
    const found = (await this.all()).filter(fits).at(nth);
    if (!found) throw new Error(`no element ${nth} fits ${fits}`);
    await this.do("tap", found.ref);
  }

  async has(label: string): Promise<boolean> {
    return (await this.labels()).slice(1).includes(label);
  }
}
