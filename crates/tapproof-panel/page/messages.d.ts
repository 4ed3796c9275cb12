// What the page and the server say to each other. `src/message.rs` is the other side.

export type Point = { x: number; y: number };
export type Size = { width: number; height: number };
export type Rect = Point & Size;
export type Failure = { code: string; message: string; nextAction: string };

export type Gesture =
  | { kind: "tap" | "longPress" | "doubleTap" | "enter"; at: Point }
  | { kind: "swipe"; from: Point; to: Point }
  | { kind: "key"; key: string };

export interface Target {
  id: string;
  identity: string;
  name: string;
  platform: string;
  kind: string;
  transport: string;
  capabilities: string[];
}

export interface Progress {
  suite: string;
  current: string;
  total: number;
  passed: number;
  failed: number;
  inconclusive: number;
  skipped: number;
}

export interface View {
  target: Target;
  connection: "online" | "stale" | "offline";
  runtime: string | null;
  viewport: Size | null;
  keyboard: string;
  foregroundApp: string | null;
  lastError: Failure | null;
  mirrorError: Failure | null;
  leased: boolean;
  progress: Progress | null;
}

export interface Entry {
  id: string;
  step: string;
  gesture: Gesture | null;
  end: { failed: boolean; changed: boolean; effect: string; durationMs: number } | null;
}

export type Approval = { target: Target; task: string };
export type Draft = { steps: string[]; expected: string[]; secrets: string[] };

export interface Inspected {
  place: number;
  role: string;
  label: string;
  bounds: Rect;
  command: string;
  setting: { value: string; options: string[] } | null;
}

export interface State {
  task: string;
  hidden: boolean;
  approvals: Approval[];
  attached: View | null;
  timeline: Entry[];
  touching: boolean;
  recording: boolean;
  draft: Draft | null;
}

export type Reply =
  | ({ type: "state" } & State)
  | { type: "element"; element: Inspected | null }
  | { type: "saved"; path: string }
  | { type: "failed"; error: Failure };

export type Command =
  | { type: "drawn" | "cancel" | "discard" | "reconnect" | "unhide" }
  | { type: "down" | "move" | "up" | "inspect" | "expect"; at: Point }
  | { type: "scroll"; from: Point; to: Point }
  | { type: "key"; key: string }
  | { type: "text"; text: string }
  | { type: "set"; at: Point; label: string; value: string }
  | { type: "walk"; place: number }
  | { type: "record"; on: boolean }
  | { type: "remove"; line: number }
  | { type: "save"; title: string }
  | { type: "decide"; identity: string; approve: boolean };
