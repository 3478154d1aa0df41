import { BaseCallbackHandler } from "@langchain/core/callbacks/base";

/** One run of one node, at any depth. */
export interface NodeRun {
  /** LangChain's id for this attempt. */
  id: string;
  /** Its id in the drawing. */
  node: string;
  /** Its name in its own graph. */
  name: string;
  /** LangGraph's id for this run of it, and the checkpoint namespace of its graph. */
  task: string;
  ns: string;
  /** The same on every replay. */
  path: string;
  /** Shared by the nodes that run in one superstep of one graph. */
  superstep: string;
  parent: NodeRun | undefined;
  /** LangGraph's own first node, which only routes the input. */
  hidden: boolean;
  /** The run's number for its step. */
  step?: number | undefined;
  /** For a subgraph, the latest of its nodes to have ended. */
  lastInside?: string;
}

export interface NodeEvents {
  /** `state` is what it reads, unless a `Send` gave it an input of its own. These two hear of hidden nodes too. */
  entered(run: NodeRun, state: unknown): void;
  returned(run: NodeRun, value: unknown): void;
  /** The node waits for this. */
  starting(run: NodeRun): Promise<void>;
  ended(run: NodeRun, thrown?: { error: unknown }): void;
}

type Metadata = Record<string, unknown> | undefined;

/** Follows a graph's nodes through LangChain's callbacks. */
export class NodeWatcher extends BaseCallbackHandler {
  name = "flowscope";
  override awaitHandlers = true;
  override raiseError = true;
  readonly #events: NodeEvents;
  readonly #byTask = new Map<string, NodeRun>();
  readonly #open = new Map<string, NodeRun>();

  constructor(events: NodeEvents) {
    super();
    this.#events = events;
  }

  override copy(): this {
    return this;
  }

  ofTask(task: string): NodeRun | undefined {
    return this.#byTask.get(task);
  }

  /** The innermost node in a checkpoint namespace, which is `name:task` for each level and bare counters. */
  inNamespace(namespace: unknown): NodeRun | undefined {
    const level =
      typeof namespace === "string" ? namespace.split("|").findLast((part) => part.includes(":")) : undefined;
    return level === undefined ? undefined : this.#byTask.get(level.slice(level.lastIndexOf(":") + 1));
  }

  override async handleChainStart(
    _chain: unknown,
    inputs: unknown,
    id: string,
    ...rest: unknown[]
  ): Promise<void> {
    const [, tags, metadata] = rest as [unknown, string[] | undefined, Metadata];
    // The runnables inside a node inherit its metadata, but not this tag.
    if (!metadata || !tags?.includes(`graph:step:${metadata.langgraph_step as number}`)) return;
    const name = metadata.langgraph_node as string;
    const levels = (metadata.langgraph_checkpoint_ns as string).split("|");
    const own = levels.pop() ?? "";
    const parent = this.inNamespace(levels.join("|"));
    const call = levels.at(-1)?.includes(":") === false ? `#${levels.at(-1)}` : "";
    const superstep = `${parent ? `${parent.path}${call}/` : ""}${metadata.langgraph_step as number}`;
    const sends = (metadata.langgraph_path as unknown[])
      .flat(Infinity)
      .filter((part) => typeof part === "number");
    const run: NodeRun = {
      id,
      node: parent ? `${parent.node}:${name}` : name,
      name,
      task: own.slice(own.lastIndexOf(":") + 1),
      ns: levels.join("|"),
      path: [superstep, name, ...sends].join(":"),
      superstep,
      parent,
      hidden: name === "__start__",
      step: parent?.step,
    };
    this.#byTask.set(run.task, run);
    this.#events.entered(run, sends.length === 0 ? inputs : undefined);
    if (!run.hidden) await this.#events.starting(run);
    this.#open.set(id, run);
  }

  override handleChainEnd(outputs: { output?: unknown }, id: string): void {
    // LangChain wraps what is not an object, such as a list of `Command`s.
    const wrapped =
      Array.isArray(outputs.output) && outputs.output.some((item) => item?.lg_name === "Command");
    this.#close(id, wrapped ? outputs.output : outputs);
  }

  override handleChainError(error: unknown, id: string): void {
    // A subgraph throws the `Command` that it has for its parent.
    this.#close(id, (Object(error) as { command?: unknown }).command, { error });
  }

  #close(id: string, value: unknown, thrown?: { error: unknown }): void {
    const run = this.#open.get(id);
    if (!run) return;
    this.#open.delete(id);
    this.#events.returned(run, value);
    if (run.hidden) return;
    for (let outer = run.parent; outer; outer = outer.parent) outer.lastInside = run.node;
    this.#events.ended(run, thrown);
  }
}
