import path from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { mergeConfigs, type RunnableConfig } from "@langchain/core/runnables";
import { AsyncLocalStorageProviderSingleton } from "@langchain/core/singletons";
import { Command } from "@langchain/langgraph";
import type { LiveRun } from "../../running/thread/live-run.ts";
import type { Stop, Verdict } from "../../running/stepping/stepper.ts";
import type { BlockWork } from "../../flow/scheduler/block-work.ts";
import type { Place } from "../../flow/events.ts";
import { asyncContext } from "../../flow/async-context.ts";
import { describe } from "../../flow/future.ts";
import { LocalScope } from "../../flow/scheduler/local-scope.ts";
import type { ForkHeader } from "../../store/journal/control-records.ts";
import type { GraphDrawing } from "../../store/journal/records.ts";
import { decode } from "../../values/decode.ts";
import type { Write } from "./checkpointer.ts";
import { CycleLog } from "./cycle-log.ts";
import { CycleSteps } from "./cycle-steps.ts";
import { CycleStore } from "./cycle-store.ts";
import { NodeWatcher, type NodeRun } from "./node-watcher.ts";
import type { Pregel } from "./pregel.ts";
import { askRouters, routersOf } from "./routers.ts";
import type { Source } from "./step-sources.ts";
import { UNTRACKED_METADATA } from "../../telemetry/langchain-hook.ts";
import { type Fields } from "../../values/state-updates.ts";
import { conceal, reveal } from "./untracked-keys.ts";

const EDITED = new Error("The state was edited.");

/** One time through `invoke`. A cycle has more than one when it is edited, answered or tried again. */
interface Pass {
  abort: AbortController;
  watcher: NodeWatcher;
  gates: Map<string, { nodes: string[]; open: Promise<void> }>;
}

/** One invocation of a graph: it checkpoints into the journal, counts the steps, and stops where the stepper says. */
export class Cycle {
  private readonly number: number;
  /** The `thread_id` that nodes see. */
  private readonly thread: string;
  private readonly store: CycleStore;
  private readonly steps: CycleSteps;
  private readonly log: CycleLog;
  private pass: Pass | undefined;

  constructor(
    private readonly run: LiveRun,
    private readonly work: BlockWork,
    graph: Pregel,
    drawing: GraphDrawing,
    private readonly config: RunnableConfig,
  ) {
    this.number = work.place?.cycle ?? 0;
    // Users key their stores by it, so it differs between runs, and has no period, which a store would refuse.
    this.thread =
      (config.configurable?.thread_id as string | undefined) ??
      `${path.basename(run.info.dir)}-${this.number}`;
    this.log = new CycleLog(run, this.number, drawing);
    this.store = new CycleStore(run, work.uid, this.thread, graph, {
      nodeOf: (task) => this.pass?.watcher.ofTask(task)?.name,
      saved: (saved) => this.steps.saved(saved),
      wrote: (task, writes) => {
        const node = this.pass?.watcher.ofTask(task);
        if (node) this.log.wrote(node, writes);
      },
      lost: (keys) => this.steps.lost(keys),
    });
    this.steps = new CycleSteps(run, this.number, this.store);
    work.onCancel = () => this.pass?.abort.abort(work.abortError());
  }

  async complete(given: unknown): Promise<unknown> {
    const { latest, untracked, untrackedKeys } = this.store;
    const input = reveal(given, untrackedKeys);
    untracked.given(input);
    for (let next = latest && !latest.partialInput ? null : input; ;) {
      const pass = this.enter();
      let output: unknown;
      try {
        output = await this.invoke(pass, next);
      } catch (error) {
        this.log.left();
        const edited = pass.abort.signal.reason === EDITED;
        if (!edited && !(await this.shouldRetry(error))) throw error;
        next = null;
        continue;
      }
      const interrupts = (Object(output) as { __interrupt__?: { id?: string; value: unknown }[] })
        .__interrupt__;
      if (!interrupts) return conceal(output, untrackedKeys);
      const [first] = interrupts;
      // With no question, it is one of the graph's own `interruptBefore` or `interruptAfter`.
      const questions = describe(interrupts.map(({ value }) => value));
      const verdict = await this.hold(
        first ? { reason: "question", value: questions } : { reason: "breakpoint" },
      );
      // By id, since LangGraph takes a bare false or null for no answer.
      next = first?.id ? new Command({ resume: { [first.id]: verdict.answer } }) : null;
    }
  }

  private enter(): Pass {
    if (this.work.cancelled) throw this.work.abortError();
    const watcher: NodeWatcher = new NodeWatcher({
      entered: (node, state) => this.store.nodeEntered(node, state),
      returned: (node, value) => this.store.untracked.nodeReturned(node.task, value),
      starting: (node) => this.starting(pass, node),
      ended: (node, thrown) => this.log.ended(node, thrown, this.work.cancelled),
    });
    const pass: Pass = { abort: new AbortController(), watcher, gates: new Map() };
    this.log.entered();
    return (this.pass = pass);
  }

  private invoke({ abort, watcher }: Pass, input: unknown): Promise<unknown> {
    const locate = (): Place | undefined => {
      const config = AsyncLocalStorageProviderSingleton.getRunnableConfig() as RunnableConfig | undefined;
      const node = watcher.inNamespace(config?.metadata?.langgraph_checkpoint_ns);
      return node && { cycle: this.number, step: node.step, node: node.node, path: node.path };
    };
    const ours = { callbacks: [watcher], signal: abort.signal, configurable: { thread_id: this.thread } };
    const untracked = this.store.untracked.keysIn("");
    const metadata = untracked.length > 0 ? { [UNTRACKED_METADATA]: untracked } : {};
    const config = { ...mergeConfigs(this.config, ours, { metadata }), durability: "sync" as const };
    return this.inCycle(locate, () => this.store.invoked.invoke(input, config));
  }

  /** The routers run in their node's place, so that they find the tasks that they have already called. */
  private askAgain({ node, index, route }: Source, state: Fields): Promise<Write[]> {
    const { graph, latest } = this.store;
    const { step: superstep } = decode(latest?.metadata ?? {}) as { step: number };
    const path = [superstep, node, ...(index === undefined ? [] : [index])].join(":");
    const place = { cycle: this.number, step: route?.step ?? undefined, node, path };
    const merged = mergeConfigs(graph.config, this.config, { configurable: { thread_id: this.thread } });
    const config = { store: graph.store, ...merged };
    return this.inCycle(
      () => place,
      () => askRouters(routersOf(graph, node), state, config),
    );
  }

  private inCycle<T>(locate: () => Place | undefined, body: () => Promise<T>): Promise<T> {
    const scope = new LocalScope(this.work, { locate });
    // With no config around it, or inside a node LangGraph would take this cycle for a subgraph.
    return AsyncLocalStorageProviderSingleton.getInstance().run(undefined, () =>
      asyncContext.run({ scope }, body),
    ) as Promise<T>;
  }

  private async starting(pass: Pass, node: NodeRun): Promise<void> {
    let gate = pass.gates.get(node.superstep);
    if (!gate) {
      if (!node.parent) this.steps.begin(pass.gates.size === 0);
      const nodes: string[] = [];
      gate = { nodes, open: Promise.resolve().then(() => this.gate(pass, nodes, !node.parent)) };
      pass.gates.set(node.superstep, gate);
    }
    node.step ??= this.steps.current;
    gate.nodes.push(node.node);
    await gate.open;
    // A pass that was given up leaves its nodes waiting for good: an error would set off their retry policies.
    if (pass.abort.signal.aborted) return new Promise(() => {});
    this.log.started(node);
  }

  private async gate(pass: Pass, nodes: string[], top: boolean): Promise<void> {
    const { stepper } = this.run;
    const { cyclesBeside = [] } = (this.run.history?.history.header ?? {}) as ForkHeader;
    const forkEdits = top && !cyclesBeside.includes(this.number) ? this.run.reachFork() : undefined;
    if (forkEdits) {
      return this.edit(pass, forkEdits).catch((error: unknown) => {
        // The whole run fails, or a campaign that catches its cycles' errors would go on without the edit.
        this.run.scheduler.abandon(error);
        pass.abort.abort(error);
      });
    }
    if (!stepper.watching) return;
    // The nodes of one superstep arrive one by one, and a breakpoint on any of them holds them all.
    await nextTurn();
    const stop = stepper.stopBefore(
      this.number,
      nodes,
      () => decode(this.store.state(), this.run.info) as object,
    );
    if (!stop || pass.abort.signal.aborted) return;
    let held = true;
    const edit = top ? (changes: Fields) => this.edit(pass, changes, () => held) : undefined;
    await this.hold({ ...stop, nodes: [...new Set(nodes)], edit }).catch(() => {});
    held = false;
  }

  /** The nodes have read their inputs already, so the pass is given up and the next starts from the edit. */
  private async edit(pass: Pass, changes: Fields, isHeld = () => true): Promise<void> {
    await this.steps.edit(changes, (source, state) => this.askAgain(source, state), isHeld);
    pass.abort.abort(EDITED);
  }

  private async shouldRetry(error: unknown): Promise<boolean> {
    if (this.work.cancelled || !this.run.stepper.controls.pauseOnFailure) return false;
    if (!(await this.hold({ reason: "failure", value: describe(error) })).retry) return false;
    await this.work.drain();
    return true;
  }

  private hold(stop: Omit<Stop, "cycle" | "step">): Promise<Verdict> {
    const abort = new AbortController();
    const { onCancel } = this.work;
    this.work.onCancel = () => {
      abort.abort(this.work.abortError());
      onCancel?.();
    };
    const where = {
      cycle: this.number,
      step: this.steps.current ?? null,
      nodes: [...new Set(this.log.stopped)],
    };
    return this.run.stepper.hold({ ...where, ...stop }, abort.signal);
  }
}
