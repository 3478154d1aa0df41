// Carries out a program on the public API. Every result goes into the run's, so a wrong one cannot hide.
// Tasks and cycles use only what their arguments give them, apart from agents and a router's `closure` budget.
import { Agent, block, campaign, inline, launch, task, taskContext, type Handle } from "flowscope";
import { z } from "zod";
import {
  digest,
  formatArguments,
  sampleOf,
  throwIfBuggy,
  type Arguments,
  type Execution,
  type Lab,
} from "./lab.ts";
import { partsOf, type Sample, type Settings, type Statement, type TaskStatement } from "./program.ts";
import { runCycle } from "./run-cycle.ts";

export interface Context {
  lab: Lab;
  settings: Settings;
  at: string;
  /** A digest of the results so far. */
  carry: string;
  agents: Record<string, Handle<Ledger>>;
  /** The names and arguments of the owners. */
  owner: string;
  volatile: boolean;
  inCycle: boolean;
  inTask: boolean;
  /** Passed down so that cycles need not import this file. */
  runBody: typeof runBody;
}

/** What stands in the result for a failure that the campaign lived through. */
export interface CaughtFailure {
  failed: string;
  /** In a task or a cycle, which a resume may keep whole. */
  enclosed: boolean;
}

export class Ledger extends Agent<string[]> {
  state: string[];

  constructor(
    private readonly version: number,
    private readonly given: Arguments,
  ) {
    super();
    this.state = [`opened v${version} ${formatArguments(given)}`];
  }

  async add(entry: string) {
    return this.state.push(`${entry} by v${this.version} ${formatArguments(this.given)}`);
  }

  async read() {
    return this.state;
  }
}

export function campaignOf(lab: Lab) {
  return campaign({
    name: "changes",
    settings: z.object({ rounds: z.number(), budget: z.number(), offset: z.number() }),
    backends: { here: inline() },
    run({ settings }) {
      const top = { at: "", owner: "", agents: {}, volatile: false, inCycle: false, inTask: false };
      return runBody(lab.input.program.body, {
        ...top,
        lab,
        settings,
        carry: `o${settings.offset}`,
        runBody,
      });
    },
  });
}

async function runBody(body: Statement[], context: Context): Promise<unknown[]> {
  const results: unknown[] = [];
  let { carry } = context;
  for (const statement of body) {
    const result = await runStatement(statement, { ...context, carry });
    results.push(result);
    if (statement.kind === "task" && statement.caught === "skip" && Object(result).failed) break;
    carry = digest([carry, result]);
  }
  return results;
}

async function runStatement(statement: Statement, context: Context): Promise<unknown> {
  const { lab, at, agents } = context;
  const given = argumentsOf(statement, context);
  switch (statement.kind) {
    case "task":
      return runTask(statement, given, context);
    case "cycle":
      return runCycle(statement, given, context);
    case "add":
      return agents[statement.agent].add(`${statement.name} ${formatArguments(given)}`);
    case "read":
      return agents[statement.agent].read();
    case "throw":
      throwIfBuggy(statement.name, statement.bug, at);
      return null;
    case "launch": {
      const { name, version } = statement;
      const agent = await launch(Ledger, {
        name,
        args: [version ?? 0, given],
        ...(version && { version: `${version}` }),
      });
      return runBody(statement.body, { ...context, agents: { ...agents, [name]: agent } });
    }
    case "block": {
      const { name, body, withoutArguments = false } = statement;
      const owner = `${context.owner}/${name}(${formatArguments(given)})`;
      const inner = { ...context, owner, volatile: context.volatile || withoutArguments };
      return block(name, (..._shown: Arguments[]) => runBody(body, inner))(
        ...(withoutArguments ? [] : [given]),
      );
    }
    case "each": {
      const places = lab.input.program.items.map((item) => `${at}/${item}`);
      if (!statement.parallel) return runInTurn(statement.body, places, context);
      return Promise.all(places.map((place) => runBody(statement.body, { ...context, at: place })));
    }
    case "repeat": {
      const places = Array.from({ length: context.settings.rounds }, (_, round) => `${at}/${round}`);
      return runInTurn(statement.body, places, context);
    }
  }
}

async function runInTurn(body: Statement[], places: string[], context: Context) {
  const results = [];
  for (const at of places) results.push(await runBody(body, { ...context, at }));
  return results;
}

function argumentsOf(statement: Statement, { at, carry }: Context): Arguments {
  const { carries, sample } = statement as { carries?: boolean; sample?: Sample };
  return { at, ...(carries && { carry }), ...(sample && { sample: sampleOf(sample) }) };
}

async function runTask(statement: TaskStatement, given: Arguments, context: Context): Promise<unknown> {
  const { name, version, body, bug } = statement;
  const { lab, inCycle } = context;
  const callOf = (args: Arguments) => `${name} v${version ?? 0}(${formatArguments(args)})`;
  const call = callOf(given);
  const identity = `${context.owner}/${call}`;
  const acts = partsOf(body ?? []).some(({ kind }) => kind === "add" || kind === "read");
  const volatile = context.volatile || acts;
  const execute = (fields: Partial<Execution>) =>
    lab.execute({
      uid: taskContext().uid,
      call,
      identity,
      role: body ? "parent" : "leaf",
      volatile,
      inCycle,
      ...fields,
    });

  const submit = (suffix = "") =>
    task(
      { name, ...(version && { version: `${version}` }) },
      async (args: Arguments, agents: Context["agents"]) => {
        await execute({ identity: identity + suffix });
        throwIfBuggy(name, lab.input.oracle?.standing.includes(call) ? {} : bug, args.at);
        const own = callOf(args) + (lab.input.program.corrected.includes(call) ? " corrected" : "");
        if (!body) return own;
        const inner = { ...context, agents, volatile, owner: identity, carry: digest(own), inTask: true };
        return [own, await runBody(body, inner)];
      },
    )(given, acts ? context.agents : {});

  const refine = task({ name: `${name}-refined` }, async (first: unknown) => {
    const refining = `refined ${first}`;
    await execute({ call: refining, identity: `${identity}/${refining}`, after: identity });
    return refining + (lab.input.program.corrected.includes(refining) ? " corrected again" : "");
  });

  try {
    if (statement.call === "twice") return [await submit(), await submit(" again")];
    return await (statement.call === "chained" ? refine(submit()) : submit());
  } catch (error) {
    if (!statement.caught || (error as Error).message !== `bug in ${name}`) throw error;
    return { failed: call, enclosed: inCycle || context.inTask } satisfies CaughtFailure;
  }
}
