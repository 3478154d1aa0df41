// Makes programs whose results do not depend on timing: work that runs side by side shares no agent, and asks nothing.
import type { Bug, NodeStage, Program, Stage, Statement, TaskStatement } from "./program.ts";
import type { Random } from "./random.ts";

const MAX_DEPTH = 3;

interface Scope {
  within: "run" | "task" | "node";
  depth: number;
  agents: string[];
  perItem?: boolean;
  repeated?: boolean;
  parallel?: boolean;
}

export function randomProgram(random: Random): Program {
  return new Generator(random).program();
}

class Generator {
  private readonly items: string[];
  private count = 0;
  /** Each question costs a start, so a program has at most one node that asks. */
  private asks = false;

  constructor(private readonly random: Random) {
    this.items = ["Cu", "Ni", "Ag"].slice(0, random.between(2, 3));
  }

  program(): Program {
    const scope: Scope = { within: "run", depth: 0, agents: [] };
    const body = this.random.chance(0.4) ? [this.launch(scope)] : this.body(scope);
    return { body, items: this.items, settings: { rounds: 2, budget: 2, offset: 0 }, corrected: [] };
  }

  private named<Kind extends string>(kind: Kind) {
    return { kind, name: `${kind}${++this.count}` };
  }

  private versioned<Kind extends string>(kind: Kind) {
    const unit = this.random.pick(["Kelvin", "Celsius"] as const);
    const sample = this.random.chance(kind === "task" ? 0.45 : 0.25)
      ? { unit, keys: ["Ni", "Cu"] }
      : undefined;
    return { ...this.named(kind), sample, carries: this.random.chance(0.3) };
  }

  private bug({ perItem }: Scope): Bug {
    return perItem ? { item: this.random.pick(this.items) } : {};
  }

  private body(scope: Scope): Statement[] {
    const most = scope.within === "run" && scope.depth < 2 ? 3 : 2;
    return this.random.several(1, most, () => this.statement(scope));
  }

  private statement(scope: Scope): Statement {
    const { random } = this;
    const { within, depth, agents, perItem, repeated, parallel } = scope;
    const nests = within === "run" && depth < MAX_DEPTH;
    const inner = { ...scope, depth: depth + 1 };
    const kind = random.weighted({
      task: 6,
      add: agents.length > 0 ? 6 : 0,
      read: agents.length > 0 ? 2 : 0,
      throw: depth > 0 ? 1 : 0,
      block: nests ? 3 : within === "node" && depth < MAX_DEPTH ? 1 : 0,
      each: nests && !perItem ? 9 : 0,
      repeat: nests && !repeated && !perItem ? 2 : 0,
      launch: nests && agents.length < 2 ? 2 : 0,
      cycle: within === "run" ? 6 : 0,
    });
    const named = () => this.named(kind as never);
    switch (kind) {
      case "task":
        return this.task(scope);
      case "add":
        return { ...named(), agent: random.pick(agents), carries: random.chance(0.7) };
      case "read":
        return { ...named(), agent: random.pick(agents) };
      case "throw":
        return { ...named(), bug: this.bug(scope) };
      case "block": {
        // Only its ordinal tells such a block from its siblings, and side by side that depends on timing.
        const withoutArguments = !parallel && random.chance(0.2);
        return { ...named(), withoutArguments, carries: random.chance(0.3), body: this.body(inner) };
      }
      case "each": {
        const apart = random.chance(0.3) ? { parallel: true, agents: [] } : undefined;
        return {
          ...named(),
          parallel: apart?.parallel,
          body: this.body({ ...inner, ...apart, perItem: true }),
        };
      }
      case "repeat":
        return { ...named(), body: this.body({ ...inner, repeated: true }) };
      case "launch":
        return this.launch(inner);
      case "cycle": {
        const via = random.pick(["input", "input", "configurable", "context"] as const);
        return {
          ...this.versioned(kind),
          via,
          body: this.stages({ ...scope, within: "node", depth: 2 }, true),
        };
      }
    }
  }

  private task(scope: Scope): TaskStatement {
    const { random } = this;
    const task = this.versioned("task");
    const shape = random.weighted({
      plain: 5,
      bug: 4,
      twice: 1,
      chained: 1,
      parent: scope.within === "task" ? 0 : 3,
    });
    if (shape === "twice" || shape === "chained") return { ...task, call: shape };
    if (shape === "parent")
      return { ...task, body: this.body({ ...scope, within: "task", depth: MAX_DEPTH }) };
    if (shape === "plain") return task;
    return { ...task, bug: this.bug(scope), caught: random.pick([undefined, "continue", "skip"] as const) };
  }

  private launch(scope: Scope): Statement {
    const launch = this.versioned("launch");
    const agent = launch.name;
    const body = this.body({ ...scope, agents: [...scope.agents, agent] });
    if (this.random.chance(0.85)) body.push({ ...this.named("read"), agent });
    return { ...launch, body };
  }

  private stages(scope: Scope, top: boolean): Stage[] {
    return this.random.several(1, 2, () =>
      top && this.random.chance(0.15)
        ? { ...this.named("subgraph"), body: this.stages(scope, false) }
        : this.node(scope),
    );
  }

  private node(outer: Scope): NodeStage {
    const { random } = this;
    const kind = random.weighted({ node: 4, loop: 3, branch: 1, send: 2 });
    const scope = kind === "send" ? { ...outer, parallel: true, perItem: true, agents: [] } : outer;
    const asks = kind === "node" && !scope.parallel && !this.asks && random.chance(0.4);
    this.asks ||= asks;
    return {
      ...this.named(kind),
      asNode: random.chance(0.3),
      retries: random.chance(asks ? 0.5 : 0.15),
      asks,
      budget: kind === "loop" ? random.pick(["arguments", "closure"] as const) : undefined,
      bug: kind !== "node" && random.chance(0.25) ? this.bug(outer) : undefined,
      body: this.body(scope),
    };
  }
}
