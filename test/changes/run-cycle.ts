// Builds a cycle's graph from its stages, and runs it.
import {
  Annotation,
  END,
  interrupt,
  Send,
  START,
  StateGraph,
  type LangGraphRunnableConfig,
} from "@langchain/langgraph";
import { task, taskContext } from "flowscope";
import { asNode, runGraph } from "flowscope/langgraph";
import { digest, formatArguments, throwIfBuggy, type Arguments } from "./lab.ts";
import { partsOf, type CycleStatement, type NodeStage, type Stage } from "./program.ts";
import type { Context } from "./run-statements.ts";

interface CycleArguments extends Arguments {
  items?: string[];
  budget?: number;
}

interface Entry {
  node: string;
  at: string;
  results: unknown[];
}

const State = Annotation.Root({
  given: Annotation<CycleArguments | undefined>,
  log: Annotation<Entry[]>({
    // A subgraph gives back the entries that it was given, too.
    reducer: (log, more) => [
      ...log,
      ...more.filter(({ node, at }) => !log.some((old) => old.node === node && old.at === at)),
    ],
    default: () => [],
  }),
});

type NodeInput = typeof State.State & { item?: string };
type Config = LangGraphRunnableConfig;

const RETRY_POLICY = {
  maxAttempts: 3,
  initialInterval: 1,
  jitter: false,
  logWarning: false,
  retryOn: (error: Error) => error.message === "server busy",
};

export async function runCycle(cycle: CycleStatement, args: Arguments, context: Context): Promise<unknown> {
  const { name, via, body, version } = cycle;
  const parts = partsOf(body);
  const given: CycleArguments = { ...args };
  if (parts.some(({ kind }) => kind === "send")) given.items = context.lab.input.program.items;
  if (parts.some((part) => part.kind === "loop" && part.budget === "arguments"))
    given.budget = context.settings.budget;
  const owner = `${context.owner}/${name}(${formatCycleArguments(given)})`;
  const graph = graphOf(name, body, version ?? 0, { ...context, owner, inCycle: true });
  const [input, config] = via === "input" ? [{ given }, {}] : [{ log: [] }, { [via]: { given } }];
  const output = await runGraph(graph, input, config, version ? { version: `${version}` } : undefined);
  return output.log;
}

function formatCycleArguments(given: CycleArguments): string {
  return [formatArguments(given), given.items, given.budget].filter(Boolean).join(" ");
}

function givenTo(state: NodeInput, { configurable, context }: Config): CycleArguments {
  return state.given ?? configurable?.given ?? context?.given;
}

function roundsOf({ name }: Stage, { log }: NodeInput): number {
  return log.filter(({ node }) => node === name).length;
}

function graphOf(name: string, stages: Stage[], version: number, context: Context) {
  // Its nodes' names are known only as it runs.
  const graph: any = new StateGraph(State);
  for (const stage of stages) {
    if (stage.kind === "subgraph") {
      graph.addNode(stage.name, graphOf(stage.name, stage.body, version, context));
      continue;
    }
    const node = (state: NodeInput, config: Config) =>
      runNode(stage, state, givenTo(state, config), version, context);
    const options = stage.retries ? { retryPolicy: RETRY_POLICY } : {};
    graph.addNode(stage.name, stage.asNode ? asNode(stage.name, node) : node, options);
  }
  let last: string = START;
  for (const stage of stages) {
    // A router needs a node to leave from, and one to arrive at that runs once.
    const [before, after] = [`before-${stage.name}`, `after-${stage.name}`];
    if (stage.kind === "node" || stage.kind === "subgraph") {
      graph.addEdge(last, stage.name);
      last = stage.name;
      continue;
    }
    const router = (state: NodeInput, config: Config) =>
      route(stage, after, state, givenTo(state, config), context);
    graph.addNode(after, () => ({}));
    if (stage.kind === "loop") {
      graph.addEdge(last, stage.name).addConditionalEdges(stage.name, router, [stage.name, after]);
    } else {
      graph.addNode(before, () => ({})).addEdge(last, before);
      graph.addConditionalEdges(before, router, [stage.name, after]).addEdge(stage.name, after);
    }
    last = after;
  }
  return graph.addEdge(last, END).compile({ name });
}

function route(
  stage: NodeStage,
  after: string,
  state: NodeInput,
  given: CycleArguments,
  { settings }: Context,
) {
  throwIfBuggy(stage.name, stage.bug, given.at);
  if (stage.kind === "send") return given.items!.map((item) => new Send(stage.name, { ...state, item }));
  if (stage.kind === "branch")
    return parseInt(digest([given.at, state.log]), 16) % 3 > 0 ? stage.name : after;
  const budget = stage.budget === "closure" ? settings.budget : given.budget!;
  return roundsOf(stage, state) < budget ? stage.name : after;
}

async function runNode(
  stage: NodeStage,
  state: NodeInput,
  given: CycleArguments,
  version: number,
  outer: Context,
) {
  const { name } = stage;
  const at = `${given.at}/${state.item ?? roundsOf(stage, state)}`;
  // A node is known by the steps before it, and one that runs as a block also by the state that it is given.
  const position = digest(stage.asNode ? state.log : state.log.map(({ node }) => node));
  const carry = digest([formatArguments(given), state.log]);
  // Each attempt at such a node is a block of its own, so its tasks change owner when the first attempt succeeds.
  const volatile = outer.volatile || Boolean(stage.asNode && stage.retries);
  const context = { ...outer, at, carry, volatile, owner: `${outer.owner}/${name}@${position}` };
  const results: unknown[] = [`v${version} ${formatCycleArguments(given)}`];
  // First, so that a retry of the node repeats nothing else.
  const proposal = stage.retries || stage.asks ? await propose(stage, context) : undefined;
  results.push(await outer.runBody(stage.body, context));
  if (stage.asks) {
    // The answer is the proposal that the question showed.
    const approved = outer.lab.input.oracle ? proposal : interrupt(proposal);
    results.push(approved === proposal ? "used what was approved" : `approved ${approved}, used ${proposal}`);
  }
  return { log: [{ node: name, at, results }] };
}

/** Stands for a model call. */
function propose({ name, retries }: NodeStage, { lab, at, owner }: Context) {
  return task({ name: `${name}-proposal` }, async (place: string) => {
    const call = `${name}-proposal(${place})`;
    const identity = `${owner}/${call}`;
    const unique = await lab.execute({
      uid: taskContext().uid,
      call,
      identity,
      role: "proposal",
      volatile: true,
      inCycle: true,
    });
    if (retries) lab.failOnce(call);
    return `proposal ${unique}`;
  })(at);
}
