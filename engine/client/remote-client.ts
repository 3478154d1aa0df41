import { LRUCache } from "lru-cache";
import { findRun } from "../store/runs/catalogue.ts";
import { RunRecord } from "../store/runs/run-record.ts";
import { resolveWorkspace, runDir, workspaceOfRun } from "../store/runs/workspace.ts";
import type { Entries } from "../values/encoded.ts";
import { describeRun } from "./describe-run.ts";
import * as rows from "./remote-rows.ts";
import { fromEntries, readEncoded } from "./remote-values.ts";
import { Run, type ClientOptions } from "./run.ts";
import { startOrFind } from "./start-run.ts";

/** An open run is all in memory. One that has been dropped is read again when it is next asked for. */
const MAX_OPEN_RUNS = 16;

interface Launch {
  settings: Entries;
  paused: boolean;
  key?: string;
  cwd: string;
  env: [name: string, value: string][];
}

interface Launched {
  dir: string;
  /** How the run that the key found differs from the one that was asked for. */
  note: string | undefined;
}

type Plain = "status" | "decisions" | "states" | "pause" | "step" | "continue" | "cancel";
type Start = { t: "start"; workspace: string; file: string } & Launch;
type Fork = { t: "fork"; dir: string; at: number | string; state: Entries } & Launch;

type Send = { t: "send"; dir: string } & Launch;

export type Request =
  | { t: "list"; workspace: string; where?: string }
  | { t: "open"; workspace: string; run: string }
  | { t: "components"; dir: string; values: boolean }
  | { t: Plain | "describe" | "result" | "tasks" | "metrics" | "spans"; dir: string }
  | Start
  | Fork
  | Send;

/** Answers a client in another process. Each request names its run's folder, so none depends on an earlier one. */
export class RemoteClient {
  private readonly runs = new LRUCache<string, Run>({ max: MAX_OPEN_RUNS });
  private readonly closed = new AbortController();
  private readonly options: ClientOptions = {
    read: readEncoded,
    launch: { detach: true, signal: this.closed.signal },
    begun: () => this.endTurn?.(),
  };
  private endTurn: (() => void) | undefined;
  private launches: Promise<unknown> = Promise.resolve();

  async answer(request: Request): Promise<unknown> {
    switch (request.t) {
      case "list":
        return rows.listedRuns(resolveWorkspace(request.workspace), request.where);
      case "open":
        return findRun(resolveWorkspace(request.workspace), request.run);
      case "start":
      case "fork":
      case "send":
        return this.inTurn(request);
      case "result":
        return rows.outcome(this.run(request.dir));
      case "components":
        return rows.components(this.run(request.dir), request.values);
      case "describe":
        return describeRun(this.run(request.dir));
      case "tasks":
        return rows.tasks(new RunRecord(request.dir));
      case "metrics":
        return rows.metrics(this.run(request.dir));
      case "spans":
        return rows.spans(this.run(request.dir));
      case "status":
      case "decisions":
      case "states":
      case "pause":
      case "step":
      case "continue":
      case "cancel":
        return this.run(request.dir)[request.t]();
      default:
        throw new Error(`The engine knows no request "${(request as Request).t}". Update Flowscope.`);
    }
  }

  /** Drops the launches that have not begun, and resolves when they have left nothing behind. */
  async close(): Promise<void> {
    this.closed.abort();
    await this.launches;
  }

  private run(dir: string): Run {
    const run = this.runs.get(dir) ?? new Run(dir, this.options);
    this.runs.set(dir, run);
    return run;
  }

  /**
   * One at a time, since each sets this process's folder and environment, and may take a key. A turn ends when its
   * run has begun, since a run may take any time to pause.
   */
  private inTurn(request: Start | Fork | Send): Promise<Launched> {
    const earlier = this.launches;
    let end: () => void;
    this.launches = new Promise<void>((resolve) => {
      end = resolve;
    });
    return earlier.then(() => {
      this.endTurn = end;
      return this.launch(request).finally(end);
    });
  }

  private async launch(request: Start | Fork | Send): Promise<Launched> {
    const { paused, key } = request;
    const settings = fromEntries(request.settings);
    const notes: string[] = [];
    const options = { ...this.options, warn: (note: string) => void notes.push(note) };
    adopt(request);
    if (request.t === "start") {
      const { file, workspace } = request;
      return { dir: await startOrFind(file, { workspace, settings, paused, key }, options), note: notes[0] };
    }
    if (request.t === "send") {
      await this.run(request.dir).send(settings, { paused });
      return { dir: request.dir, note: undefined };
    }
    const { dir, at } = request;
    const { id } = await new Run(dir, options).fork({
      at,
      state: fromEntries(request.state),
      settings,
      paused,
      key,
    });
    return { dir: runDir(workspaceOfRun(dir), id), note: notes[0] };
  }
}

/** A run inherits these from this process, and the client may have changed its own since it started this one. */
function adopt({ cwd, env }: Launch): void {
  process.chdir(cwd);
  const given = Object.fromEntries(env);
  for (const name of Object.keys(process.env)) if (!Object.hasOwn(given, name)) delete process.env[name];
  Object.assign(process.env, given);
}
