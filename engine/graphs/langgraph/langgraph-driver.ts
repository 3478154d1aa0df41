// The driver of LangGraph JS.
//
// It invokes a copy of the user's graph with a checkpointer of ours, and holds each node in a callback before it
// starts. The user's graph is never changed, and no untracked value is ever saved.
import { mergeConfigs, type RunnableConfig } from "@langchain/core/runnables";
import { AsyncLocalStorageProviderSingleton } from "@langchain/core/singletons";
import { Command } from "@langchain/langgraph";
import { describe } from "../../flow/future.ts";
import type { GraphDrawing } from "../../store/journal/records.ts";
import { UNTRACKED_METADATA } from "../../telemetry/langchain-hook.ts";
import { decode } from "../../values/decode.ts";
import type { Fields } from "../../values/state-updates.ts";
import {
  EditRefused,
  type AppliedEdit,
  type CycleContext,
  type DrawnGraph,
  type EditRequest,
  type GraphDriver,
  type Invocation,
  type InvocationEnd,
  type NodePlace,
  type Saved,
  type ThreadValues,
} from "../driver.ts";
import type { SavedCheckpoint, Write } from "./saved-checkpoint.ts";
import { drawingOf, edgesTaken } from "./drawing.ts";
import { planEdit, type EditPlan } from "../edits/edit-plan.ts";
import { editFacts, type EditSite } from "./edit-facts.ts";
import { GraphThread } from "./graph-thread.ts";
import { watchNodes } from "./node-reports.ts";
import type { NodeWatcher } from "./node-watcher.ts";
import type { Pregel } from "./pregel.ts";
import { cycleStore, STORE_WRITER, type StoreWriter } from "./recorded-store.ts";
import { askRouters, routersOf } from "./routers.ts";
import { checkEdit } from "./state-edit.ts";
import { sourcesOf, type Source } from "./step-sources.ts";
import { conceal, reveal } from "./untracked-keys.ts";

interface Interrupted {
  __interrupt__?: { id?: string; value: unknown }[];
}

export class LangGraphDriver implements GraphDriver {
  private readonly thread: GraphThread;
  private readonly plans: (EditPlan & { saved: SavedCheckpoint; values: Fields })[] = [];
  private drawing: GraphDrawing | undefined;
  private latest: { abort: AbortController; watcher: NodeWatcher } | undefined;
  /** LangGraph's id for the question that the next answer is to. */
  private asked: string | undefined;

  constructor(
    private readonly context: CycleContext,
    private readonly graph: Pregel,
    private readonly input: unknown,
    private readonly config: RunnableConfig,
  ) {
    // Users key their stores by it, so it differs between runs, and has no period, which a store would refuse.
    const id =
      (config.configurable?.thread_id as string | undefined) ??
      `${context.threadPrefix}-${context.thread?.first ?? context.number}`;
    this.thread = new GraphThread(context, id, graph, {
      nodeOf: (task) => this.latest?.watcher.ofTask(task)?.name,
      edgesOf: (task, writes) => {
        const node = this.latest?.watcher.ofTask(task);
        return node && this.drawing ? edgesTaken(this.drawing, node, writes) : [];
      },
    });
  }

  async draw(): Promise<DrawnGraph> {
    this.drawing = await drawingOf(this.graph);
    return { ...this.drawing, keys: this.graph.streamChannelsList };
  }

  async restore(saved: Saved[]): Promise<string | undefined> {
    this.thread.restore(saved);
    return this.thread.latest?.id;
  }

  async invoke(invocation: Invocation): Promise<InvocationEnd> {
    const { thread } = this;
    const input = this.inputFor(invocation);
    const abort = new AbortController();
    const watcher = watchNodes(thread, this.context.listener, invocation.number);
    this.latest = { abort, watcher };
    const writer: StoreWriter = {
      store: cycleStore(this.graph, this.config, thread.dir),
      written: (write) => this.context.listener.itemWritten(write, callingNode(watcher)),
    };
    const configurable = {
      thread_id: thread.id,
      ...(typeof writer.store === "object" && { [STORE_WRITER]: writer }),
    };
    const ours = { callbacks: [watcher], signal: abort.signal, configurable };
    const untracked = thread.untracked.keysIn("");
    const metadata = untracked.length > 0 ? { [UNTRACKED_METADATA]: untracked } : {};
    const config = { ...mergeConfigs(this.config, ours, { metadata }), durability: "sync" as const };
    const output = await this.enter(
      () => callingNode(watcher),
      () => thread.invoked.invoke(input, config),
    );
    const { __interrupt__: interrupts } = Object(output) as Interrupted;
    if (!interrupts) return { status: "done", output: conceal(output, thread.untrackedKeys) };
    this.asked = interrupts[0]?.id;
    // With no question, it is one of the graph's own `interruptBefore` or `interruptAfter`.
    if (interrupts.length === 0) return { status: "stopped" };
    return { status: "asking", questions: describe(interrupts.map(({ value }) => value)) };
  }

  abort(reason: unknown): void {
    this.latest?.abort.abort(reason);
  }

  async planEdit({ changes, step, stepBefore }: EditRequest): Promise<number> {
    const { graph, thread } = this;
    const values = await checkEdit(graph, decode(changes, { dir: thread.dir }) as Fields);
    const saved = thread.latest;
    if (!saved) throw new EditRefused("The graph has saved no state yet, so there is none to edit.");
    const sources = sourcesOf(graph, thread.checkpoints, saved, stepBefore);
    const ask: EditSite["ask"] = (source, state) => this.askAgain(source, state);
    const plan = await planEdit(editFacts({ thread, step, saved, sources, ask }, values));
    this.plans.push({ ...plan, saved, values });
    return this.plans.length - 1;
  }

  async applyEdit(plan: number): Promise<AppliedEdit> {
    const { thread } = this;
    const { saved, values, sends, notes } = this.plans[plan] as LangGraphDriver["plans"][number];
    const checkpoint = thread.replace(saved, values, sends);
    return { checkpoint, values: describe(values, thread.dir), notes, start: thread.stepStart(true) };
  }

  async threadValues(): Promise<ThreadValues> {
    const { checkpoints, channels, latest, id } = this.thread;
    const values = checkpoints.lastingValues(id);
    return { ...values, "": { ...values[""], ...(latest && channels.stateAt(latest)) } };
  }

  /** Null makes LangGraph go on from the latest checkpoint. */
  private inputFor({ number, answer }: Invocation): unknown {
    const { latest, untracked, untrackedKeys, dir } = this.thread;
    if (number === 0) {
      const input = reveal(this.input, untrackedKeys);
      untracked.given(input);
      return latest && !latest.partialInput ? null : input;
    }
    if (answer === undefined || !this.asked) return null;
    // By id, since LangGraph takes a bare false or null for no answer.
    return new Command({ resume: { [this.asked]: decode(answer, { dir }) } });
  }

  /** The routers run in their node's place, so that they find the tasks that they have already called. */
  private askAgain({ node, index, route }: Source, state: Fields): Promise<Write[]> {
    const { graph, thread } = this;
    const { step: superstep } = decode(thread.latest?.metadata ?? {}) as { step: number };
    const path = [superstep, node, ...(index === undefined ? [] : [index])].join(":");
    const merged = mergeConfigs(graph.config, this.config, { configurable: { thread_id: thread.id } });
    const config = { store: graph.store, ...merged };
    return this.enter(
      () => ({ step: route?.step ?? undefined, node, path }),
      () => askRouters(routersOf(graph, node), state, config),
    );
  }

  private enter<T>(locate: () => NodePlace | undefined, body: () => Promise<T>): Promise<T> {
    // With no config around it, or inside a node LangGraph would take this cycle for a subgraph.
    return AsyncLocalStorageProviderSingleton.getInstance().run(undefined, () =>
      this.context.enter(locate, body),
    ) as Promise<T>;
  }
}

function callingNode(watcher: NodeWatcher): NodePlace | undefined {
  const config = AsyncLocalStorageProviderSingleton.getRunnableConfig() as RunnableConfig | undefined;
  const run = watcher.inNamespace(config?.metadata?.langgraph_checkpoint_ns);
  return run && { step: run.step, node: run.node, path: run.path };
}
