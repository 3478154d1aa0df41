import path from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { mergeConfigs, type RunnableConfig } from "@langchain/core/runnables";
import { AsyncLocalStorageProviderSingleton } from "@langchain/core/singletons";
import { Command } from "@langchain/langgraph";
import type { LiveRun } from "../campaign/live-run.ts";
import type { Stop, Verdict } from "../campaign/stepper.ts";
import { now } from "../clock.ts";
import type { BlockWork } from "../flow/block-work.ts";
import type { Place } from "../flow/events.ts";
import { frames } from "../flow/frame.ts";
import { describe } from "../flow/future.ts";
import { LocalScope } from "../flow/local-scope.ts";
import type { GraphDrawing } from "../journal/records.ts";
import { decode } from "../values/decode.ts";
import type { Encoded } from "../values/encoded.ts";
import { Checkpointer, type SavedCheckpoint, type SavedWrites } from "./checkpointer.ts";
import { CycleLog } from "./cycle-log.ts";
import { NodeWatcher, type NodeRun } from "./node-watcher.ts";
import type { Pregel } from "./pregel.ts";
import { checkEdit } from "./state-edit.ts";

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
  private readonly saver: Checkpointer;
  private readonly graph: Pregel;
  private readonly log: CycleLog;
  private pass: Pass | undefined;
  private step: { number: number; from: string } | undefined;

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
    this.saver = new Checkpointer(run.info.dir, {
      about: (task) => ({ node: this.pass?.watcher.ofTask(task)?.name }),
      checkpoint: (saved) => this.saved(saved),
      writes: (saved, writes) => {
        this.record("writes", saved);
        const node = this.pass?.watcher.ofTask(saved.task);
        if (node) this.log.wrote(node, writes);
      },
    });
    for (const { t, value } of run.history?.saved(work.uid) ?? []) {
      const saved = rethreaded(value as SavedWrites | SavedCheckpoint, work.uid, this.thread);
      if (t === "writes") this.saver.restoreWrites(saved as SavedWrites);
      else this.saver.restoreCheckpoint(saved as SavedCheckpoint);
    }
    this.graph = Object.assign(graph.withConfig({}), { checkpointer: this.saver });
    const latest = this.saver.latest(this.thread);
    const number = latest && run.history?.steps.get(latest.id);
    // Its nodes may all have ended before the crash, and then no node will tell us of the step.
    if (latest && number !== undefined) this.step = { number, from: latest.id };
    work.onCancel = () => this.pass?.abort.abort(work.abortError());
  }

  async complete(input: unknown): Promise<unknown> {
    for (let next = this.saver.latest(this.thread) ? null : input; ;) {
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
      if (!interrupts) return output;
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
      starting: (node) => this.starting(pass, node),
      ended: (node, thrown) => this.log.ended(node, thrown, this.work.cancelled),
    });
    const pass: Pass = { abort: new AbortController(), watcher, gates: new Map() };
    this.log.entered();
    return (this.pass = pass);
  }

  private invoke({ abort, watcher }: Pass, input: unknown): Promise<unknown> {
    const configs = AsyncLocalStorageProviderSingleton;
    const locate = (): Place | undefined => {
      const config = configs.getRunnableConfig() as RunnableConfig | undefined;
      const node = watcher.inNamespace(config?.metadata?.langgraph_checkpoint_ns);
      return node && { cycle: this.number, step: node.step, node: node.node, path: node.path };
    };
    const ours = { callbacks: [watcher], signal: abort.signal, configurable: { thread_id: this.thread } };
    const config = { ...mergeConfigs(this.config, ours), durability: "sync" as const };
    // With no config around it, or inside a node LangGraph would take this cycle for a subgraph.
    return configs
      .getInstance()
      .run(undefined, () =>
        frames.run({ scope: new LocalScope(this.work, { locate }) }, () => this.graph.invoke(input, config)),
      ) as Promise<unknown>;
  }

  private async starting(pass: Pass, node: NodeRun): Promise<void> {
    let gate = pass.gates.get(node.superstep);
    if (!gate) {
      if (!node.parent) this.beginStep(pass.gates.size === 0);
      const nodes: string[] = [];
      gate = { nodes, open: Promise.resolve().then(() => this.gate(pass, nodes, !node.parent)) };
      pass.gates.set(node.superstep, gate);
    }
    node.step ??= this.step?.number;
    gate.nodes.push(node.node);
    await gate.open;
    // A pass that was given up leaves its nodes waiting for good: an error would set off their retry policies.
    if (pass.abort.signal.aborted) return new Promise(() => {});
    this.log.started(node);
  }

  private async gate(pass: Pass, nodes: string[], top: boolean): Promise<void> {
    const { stepper } = this.run;
    const forkEdits = top ? this.run.reachFork() : undefined;
    if (forkEdits) return this.edit(pass, forkEdits).catch((error: unknown) => pass.abort.abort(error));
    if (!stepper.watching) return;
    // The nodes of one superstep arrive one by one, and a breakpoint on any of them holds them all.
    await nextTurn();
    const stop = stepper.stopBefore(this.number, nodes, () => decode(this.state(), this.run.info) as object);
    if (!stop || pass.abort.signal.aborted) return;
    const edit = top ? (changes: Record<string, unknown>) => this.edit(pass, changes) : undefined;
    await this.hold({ ...stop, nodes: [...new Set(nodes)], edit }).catch(() => {});
  }

  /** The nodes have read their inputs already, so the pass is given up and the next starts from the edit. */
  private async edit(pass: Pass, changes: Record<string, unknown>): Promise<void> {
    const values = await checkEdit(this.graph, changes);
    const latest = this.saver.latest(this.thread);
    if (!latest || !this.step) return;
    this.saver.replace(latest, values);
    this.run.append({
      t: "edit",
      at: now(),
      step: this.step.number,
      value: describe(values, this.run.info.dir),
    });
    this.beginStep(true);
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
      step: this.step?.number ?? null,
      nodes: [...new Set(this.log.stopped)],
    };
    return this.run.stepper.hold({ ...where, ...stop }, abort.signal);
  }

  private beginStep(withState: boolean): void {
    const from = this.saver.latest(this.thread)?.id ?? "";
    if (this.step?.from !== from) this.step = { number: this.run.nextStep(), from };
    const graphState = withState ? this.state() : undefined;
    this.run.append({
      t: "step",
      at: now(),
      step: this.step.number,
      cycle: this.number,
      checkpoint: from,
      graphState,
    });
  }

  private saved(saved: SavedCheckpoint): void {
    const { run, step } = this;
    this.record("checkpoint", saved);
    if (saved.ns !== "" || !step || saved.parent !== step.from) return;
    run.append({ t: "state", at: now(), step: step.number, graphState: this.state() });
  }

  /** The journal knows the thread by the cycle's uid, which a fork or a copy of the run shares. */
  private record(t: "checkpoint" | "writes", saved: SavedCheckpoint | SavedWrites): void {
    const thread = this.work.uid;
    this.run.append({ t, at: now(), thread, value: rethreaded(saved, this.thread, thread) });
  }

  private state(): Encoded {
    const latest = this.saver.latest(this.thread);
    return Object.fromEntries(latest ? this.saver.valuesAt(latest, this.graph.streamChannelsList) : []);
  }
}

/** A node may invoke a subgraph on a thread of its own, which is left as it is. */
function rethreaded<Saved extends { thread: string }>(saved: Saved, from: string, to: string): Saved {
  return saved.thread === from ? { ...saved, thread: to } : saved;
}
