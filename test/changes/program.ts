// A random campaign as plain data, so that it can be edited between starts, printed and shrunk.

/** A value whose class and order of keys both show in the result of the work that is given it. */
export interface Sample {
  unit: "Kelvin" | "Celsius";
  keys: string[];
}

/** Throws until it is mended: for one item, or for all. */
export interface Bug {
  item?: string;
  mended?: boolean;
}

/** What tasks, cycles and agents have in common. A raised `version` changes the result. */
interface Versioned {
  name: string;
  version?: number;
  sample?: Sample;
  /** Its arguments include a digest of the results before it. */
  carries?: boolean;
}

export interface TaskStatement extends Versioned {
  kind: "task";
  /** `twice` makes two identical calls, and `chained` passes its future to a second task. */
  call?: "twice" | "chained";
  bug?: Bug;
  /** The campaign lives through its bug. With `skip` it leaves out the statements after it. */
  caught?: "continue" | "skip";
  body?: Statement[];
}

export interface CycleStatement extends Versioned {
  kind: "cycle";
  /** How its nodes get the item and the other arguments. */
  via: "input" | "configurable" | "context";
  body: Stage[];
}

export interface LaunchStatement extends Versioned {
  kind: "launch";
  /** The agent is in scope here. */
  body: Statement[];
}

export type Statement =
  | TaskStatement
  | CycleStatement
  | LaunchStatement
  | { kind: "add"; name: string; agent: string; carries?: boolean }
  | { kind: "read"; name: string; agent: string }
  | { kind: "throw"; name: string; bug: Bug }
  | { kind: "block"; name: string; withoutArguments?: boolean; carries?: boolean; body: Statement[] }
  /** Once for each item of the data file. */
  | { kind: "each"; name: string; parallel?: boolean; body: Statement[] }
  /** As often as the setting `rounds` says. */
  | { kind: "repeat"; name: string; body: Statement[] };

export interface NodeStage {
  /** A `loop` has a router that comes back to it, a `branch` one that may pass it by, and a `send` runs for each item. */
  kind: "node" | "loop" | "branch" | "send";
  name: string;
  asNode?: boolean;
  /** Begins with a task that fails once, and has a retry policy for that. */
  retries?: boolean;
  /** Asks for approval of what a task proposed, which is another value each time that task runs. */
  asks?: boolean;
  /** Whether a loop's router has its budget from the cycle's arguments, or from the settings, unseen by the engine. */
  budget?: "arguments" | "closure";
  /** In its router. */
  bug?: Bug;
  body: Statement[];
}

export type Stage = NodeStage | { kind: "subgraph"; name: string; body: Stage[] };

export type Part = Statement | Stage;

export interface Settings {
  rounds: number;
  budget: number;
  offset: number;
}

export interface Program {
  body: Statement[];
  items: string[];
  settings: Settings;
  /** The calls whose first result was bad. They give another from now on. */
  corrected: string[];
}

export function bodyOf(part: Part): Part[] {
  return ("body" in part && part.body) || [];
}

/** Every part, each with the parts around it. */
export function* walk(body: Part[], around: Part[] = []): Generator<{ part: Part; around: Part[] }> {
  for (const part of body) {
    yield { part, around };
    yield* walk(bodyOf(part), [...around, part]);
  }
}

export function partsOf(body: Part[]): Part[] {
  return [...walk(body)].map(({ part }) => part);
}

export function bugOf(part: Part): Bug | undefined {
  return "bug" in part && !part.bug?.mended ? part.bug : undefined;
}

export function isVersioned(part: Part): part is TaskStatement | CycleStatement | LaunchStatement {
  return part.kind === "task" || part.kind === "cycle" || part.kind === "launch";
}

/** One line for each part, indented as they nest. */
export function formatProgram({ body, items, settings }: Program): string {
  const lines = [...walk(body)].map(({ part, around }) => {
    const { kind: _kind, name, body: _body, ...options } = part as Part & { body?: unknown };
    const given = Object.entries(options).filter(([, value]) => value);
    const words = given.map(([key, value]) => (value === true ? key : `${key}=${JSON.stringify(value)}`));
    return "  ".repeat(around.length) + [name, ...words].join(" ");
  });
  return [`items ${items.join(" ")}, settings ${JSON.stringify(settings)}`, ...lines].join("\n");
}
