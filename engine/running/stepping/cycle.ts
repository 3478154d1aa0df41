// Stepping: where a run stops, and what can be done to it there.
//
// `Stepper` decides for the whole run, and `Cycle` applies that to one graph, of any library, through its driver.
// No node starts, and no record says that it has, while the run is held before its superstep. An edit is made whole
// and recorded, or changes nothing.
import { setImmediate as nextTurn } from "node:timers/promises";
import { asyncContext } from "../../flow/async-context.ts";
import { describe } from "../../flow/future.ts";
import type { BlockWork } from "../../flow/scheduler/block-work.ts";
import { LocalScope } from "../../flow/scheduler/local-scope.ts";
import {
  EditRefused,
  type CycleListener,
  type GraphDriver,
  type InvocationEnd,
  type NodeAdmission,
  type NodePlace,
  type NodeStart,
} from "../../graphs/driver.ts";
import type { OpenDriver, ThreadPlace } from "../../graphs/start-cycle.ts";
import type { CycleStore } from "../../graphs/graph-store.ts";
import type { Encoded } from "../../values/encoded.ts";
import { CycleWrites } from "../graph-stores/cycle-writes.ts";
import { CycleNodes } from "./cycle-nodes.ts";
import type { CycleRun } from "./cycle-run.ts";
import { CycleSteps } from "./cycle-steps.ts";
import type { Stop, Resolution } from "./stepper.ts";

const EDITED = new Error("The state was edited.");

/** The run's side of one call of the driver's `invoke`. */
interface InvocationState {
  /** By superstep. */
  gates: Map<string, Gate>;
  aborted?: { reason: unknown };
}

/** Where the nodes of one superstep wait until the run lets them start. */
interface Gate {
  nodes: Set<string>;
  opened: Promise<void>;
  /** The run has gone on, so it is too late for an edit. */
  released: boolean;
  /** An edit that the driver is applying. It never rejects. */
  applying?: Promise<unknown> | undefined;
}

/** One call of a graph. It invokes the graph again after each edit, answer and retry, until there is an output. */
export class Cycle {
  private readonly number: number;
  private readonly dir: string;
  private readonly driver: GraphDriver;
  private readonly steps: CycleSteps;
  private readonly nodes: CycleNodes;
  private readonly writes: CycleWrites | undefined;
  private readonly invocations: InvocationState[] = [];

  constructor(
    private readonly run: CycleRun,
    private readonly work: BlockWork,
    open: OpenDriver,
    private readonly thread: ThreadPlace | undefined,
    store: CycleStore | undefined,
  ) {
    this.number = work.place?.cycle ?? 0;
    this.dir = work.scheduler.run.dir;
    this.steps = new CycleSteps(run, work.uid, this.number);
    this.nodes = new CycleNodes(run, this.number);
    this.writes = typeof store === "object" ? new CycleWrites(run.stores, store, work.uid) : undefined;
    const caution = run.stores.cautionFor(store);
    if (caution) this.steps.note(caution);
    const values = thread?.values();
    this.driver = open({
      uid: work.uid,
      number: this.number,
      thread: values && { first: thread?.first ?? this.number, values },
      threadPrefix: run.stores.threadPrefix,
      dir: this.dir,
      listener: this.listener(),
      enter: (locate, body) => this.enter(locate, body),
    });
    work.onCancel = () => this.abort(work.abortError());
  }

  async complete(): Promise<unknown> {
    const { run, driver } = this;
    try {
      const drawn = await driver.draw();
      run.drawn(this.number, drawn);
      this.steps.keys = drawn.keys;
      this.steps.restored(await driver.restore(run.history?.saved(this.work.uid) ?? []));
      let end = await this.invoke();
      while (end?.status !== "done") end = await this.invoke(end && (await this.answerTo(end)));
      this.thread?.ended(this.work, (await driver.threadValues?.()) ?? {}, this.steps.state);
      return end.output;
    } finally {
      driver.close?.();
    }
  }

  /** Gives nothing when the graph is to be invoked again, after an edit or to retry a failed step. */
  private async invoke(answer?: Encoded): Promise<InvocationEnd | undefined> {
    if (this.work.cancelled) throw this.work.abortError();
    const invocation: InvocationState = { gates: new Map() };
    const number = this.invocations.length;
    this.invocations.push(invocation);
    this.nodes.stopped.clear();
    this.writes?.invoking(answer !== undefined);
    try {
      return await this.driver.invoke({ number, answer });
    } catch (error) {
      this.nodes.cancelRunning();
      if (invocation.aborted?.reason === EDITED || (await this.shouldRetry(error))) return undefined;
      throw error;
    }
  }

  private abort(reason: unknown): void {
    const invocation = this.invocations.at(-1);
    if (!invocation || invocation.aborted) return;
    invocation.aborted = { reason };
    this.driver.abort(reason);
  }

  private async answerTo(end: Exclude<InvocationEnd, { status: "done" }>): Promise<Encoded | undefined> {
    if (end.status === "stopped") return this.hold({ reason: "breakpoint" }).then(() => undefined);
    const { answer } = await this.hold({ reason: "question", value: end.questions });
    return describe(answer, this.dir);
  }

  private async shouldRetry(error: unknown): Promise<boolean> {
    if (this.work.cancelled || !this.run.stepper.controls.pauseOnFailure) return false;
    if (!(await this.hold({ reason: "failure", value: describe(error) })).retry) return false;
    await this.work.drain();
    return true;
  }

  private listener(): CycleListener {
    const { steps, nodes, work, writes } = this;
    return {
      stepStarting: (start) => steps.begin(start),
      nodeStarting: (node) => this.admit(node),
      nodeEnded(id, state, error) {
        if (state === "waiting") writes?.nodeAsking(id);
        if (work.cancelled && state !== "done") nodes.ended(id, "cancelled");
        else nodes.ended(id, state, error);
      },
      itemWritten: (write, place) => writes?.written(write, place),
      checkpointSaved: (value, after) => steps.checkpointSaved(value, after),
      writesSaved(value, edges) {
        steps.writesSaved(value);
        for (const edge of edges) nodes.took(edge);
      },
      note: (text) => steps.note(text),
    };
  }

  private enter<T>(locate: () => NodePlace | undefined, body: () => T): T {
    const scope = new LocalScope(this.work, {
      locate: () => {
        const place = locate();
        return place && { cycle: this.number, ...place };
      },
    });
    return asyncContext.run({ scope }, body);
  }

  private async admit(node: NodeStart): Promise<NodeAdmission> {
    const invocation = this.invocations[node.invocation] as InvocationState;
    const gate = invocation.gates.get(node.superstep) ?? this.newGate(invocation, node);
    const step = node.within?.step ?? this.steps.current;
    gate.nodes.add(node.node);
    await gate.opened;
    if (invocation.aborted) return { start: false, step };
    this.writes?.nodeStarting(node);
    this.nodes.started(node, step);
    // Its code may keep this thread, which is also the journal's.
    this.work.scheduler.recorder.flush();
    return { start: true, step };
  }

  private newGate(invocation: InvocationState, { superstep, within }: NodeStart): Gate {
    const opened = Promise.resolve().then(() => this.guard(invocation, gate, !within));
    const gate: Gate = { nodes: new Set(), opened, released: false };
    invocation.gates.set(superstep, gate);
    return gate;
  }

  /** Resolves when the superstep's nodes may start, or their invocation has been aborted. */
  private async guard(invocation: InvocationState, gate: Gate, top: boolean): Promise<void> {
    const { stepper } = this.run;
    const forkEdits = top ? this.run.reachFork(this.number) : undefined;
    if (forkEdits) {
      return this.edit(gate, forkEdits).catch((error: unknown) => {
        // The whole run fails, or a campaign that catches its cycles' errors would go on without the edit.
        this.work.scheduler.abandon(error);
        this.abort(error);
      });
    }
    if (this.run.budget?.stopsStepOf(this.work)) {
      await nextTurn();
      await this.run.budget.holdStep(this.work, this.steps.current ?? null, [...gate.nodes]);
    }
    if (!stepper.watching) return;
    // The nodes of one superstep arrive one by one, and a breakpoint on any of them holds them all.
    await nextTurn();
    const nodes = [...gate.nodes];
    const { state: values, unset } = this.steps;
    const stop = await stepper.stopBefore(this.number, nodes, { values, unset, dir: this.dir });
    if (!stop || invocation.aborted) return;
    const edit = top ? (changes: object) => this.edit(gate, changes) : undefined;
    await this.hold({ ...stop, nodes, edit }).catch(() => {});
    gate.released = true;
    await gate.applying;
  }

  /** The nodes have read their inputs already, so their invocation is aborted and the next starts from the edit. */
  private async edit(gate: Gate, given: object): Promise<void> {
    const { driver, steps } = this;
    const [step, changes] = [steps.current ?? 0, describe(given, this.dir)];
    const plan = await driver.planEdit({ changes, step, stepBefore: steps.previous });
    // Planning may take its time, and other commands are obeyed meanwhile.
    if (gate.released || gate.applying)
      throw new EditRefused("The run went on before the edit could be made.");
    const applied = driver.applyEdit(plan).then((edit) => {
      steps.edited(step, changes, edit);
      this.abort(EDITED);
    });
    gate.applying = applied.catch(() => {
      gate.applying = undefined;
    });
    await applied;
  }

  /** Rejects if the cycle is cancelled meanwhile. */
  private hold(stop: Omit<Stop, "cycle" | "step">): Promise<Resolution> {
    const abort = new AbortController();
    const { onCancel } = this.work;
    this.work.onCancel = () => {
      abort.abort(this.work.abortError());
      onCancel?.();
    };
    const where = { cycle: this.number, step: this.steps.current ?? null, nodes: [...this.nodes.stopped] };
    return this.run.stepper.hold({ ...where, ...stop }, abort.signal);
  }
}
