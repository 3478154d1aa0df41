import path from "node:path";
import { sendRun } from "../exchange/otlp/send-run.ts";
import type { Backend } from "../flow/backend.ts";
import { describe } from "../flow/future.ts";
import type { Held } from "../flow/scope.ts";
import { checkOptions, TEXT } from "../flow/task-options.ts";
import { receiveCommands } from "../store/runs/mailbox.ts";
import { claimRun } from "../store/runs/owner.ts";
import { createRunDir } from "../store/runs/workspace.ts";
import { codeDir } from "../loading/code-source.ts";
import { RunPython } from "../running/python/run-python.ts";
import { LiveRun } from "../running/thread/live-run.ts";
import { gitCommit, provenance } from "../loading/provenance.ts";
import { checkBackends } from "../loading/settings.ts";
import { workspaceOf, type WorkspaceOption } from "./start-run.ts";
import { refuseAtTopLevel } from "../running/thread/thread-state.ts";

export interface FlowOptions extends WorkspaceOption {
  /** By name; the first is the default. With none there is one `threads` backend. */
  backends?: Record<string, Backend>;
  /** What the run is listed as. Default: the script's name. */
  name?: string;
}

/** The engine in a plain script. It is recorded as a run, which can be inspected but not resumed. */
export class Flow {
  /** The id of its run. */
  readonly id: string;
  readonly #run: LiveRun;
  readonly #release: () => void;
  readonly #atExit = (): void => void this.shutdown();
  #last: Held = { thrown: false, value: undefined };
  #closing: Promise<void> | undefined;

  private constructor(run: LiveRun, release: () => void) {
    this.id = path.basename(run.info.dir);
    this.#run = run;
    this.#release = release;
    // A script that forgets to shut down still ends, with a finished record.
    process.once("beforeExit", this.#atExit);
  }

  static async create(options: FlowOptions = {}): Promise<Flow> {
    refuseAtTopLevel("Flow.create()");
    checkOptions("Flow.create()", options, {
      backends: ["an object", (value) => typeof value === "object"],
      name: TEXT,
      workspace: TEXT,
    });
    return this.open(options, await gitCommit(workspaceOf(options)));
  }

  /**
   * For a notebook's kernel, which needs one in the middle of a task's call.
   * @internal
   */
  static open(options: FlowOptions, commit: string | null): Flow {
    const backends = checkBackends(options.backends);
    const workspace = workspaceOf(options);
    const made = provenance(workspace, new Map(), commit);
    const dir = createRunDir(workspace);
    const claim = claimRun(dir);
    const run = new LiveRun({
      dir,
      origin: { campaign: options.name ?? path.parse(process.argv[1] ?? "script").name, file: null },
      begin: { settings: {}, args: {}, ignore: [], provenance: made },
      backends,
      python: new RunPython(workspace, codeDir(dir, claim.number), {}),
      send: sendRun,
    });
    const stopListening = receiveCommands(dir, async (command) => {
      await run.obey(command);
      if (command.type === "cancel") void flow.shutdown();
    });
    const flow: Flow = new this(run, () => {
      stopListening();
      claim.release();
    });
    return flow;
  }

  /**
   * Whether a Python file that its workers keep a copy of has been edited since.
   * @internal
   */
  get outdated(): boolean {
    return this.#run.python.outdated;
  }

  /** Runs `fn` as the run's own code. It settles when `fn` and all that it started have ended. */
  async run<T>(fn: () => T): Promise<Awaited<T>> {
    if (this.#closing) throw new Error("This flow has been shut down. Create another.");
    // Paused, or waiting for an answer, it has nothing else that would keep the script alive.
    const alive = setInterval(() => {}, 2 ** 30);
    const held = await this.#run.scheduler.enter(fn);
    this.#last = held;
    clearInterval(alive);
    if (held.thrown) throw held.value;
    return held.value as Awaited<T>;
  }

  /** Cancels what is still running, runs every `onShutdown`, and ends the workers. */
  shutdown(): Promise<void> {
    this.#closing ??= this.#close();
    return this.#closing;
  }

  async #close(): Promise<void> {
    const { scheduler, info } = this.#run;
    process.off("beforeExit", this.#atExit);
    if (scheduler.busy) scheduler.cancel();
    await scheduler.idle();
    const { thrown, value } = this.#last;
    await this.#run.finish({ thrown, value: thrown ? value : describe(value, info.dir) });
    this.#release();
  }
}
