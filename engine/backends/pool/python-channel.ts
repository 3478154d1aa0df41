import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { CodeRef } from "../../flow/events.ts";
import { describe } from "../../flow/future.ts";
import { splitPythonModule, type PythonSetup } from "../../flow/python.ts";
import type { Resources, RunInfo } from "../../flow/scope.ts";
import { packageRoot } from "../../system/installation.ts";
import { tagged, type Encoded } from "../../values/encoded.ts";
import { deviceEnv } from "../gpus/devices.ts";
import { blameFullDisk } from "../os/full-disk.ts";
import type { Channel, ChannelEvents } from "./channel.ts";
import { EarlyChannel } from "./early-channel.ts";
import { withPrograms } from "./program-channel.ts";
import { spawnProgram } from "./process-channel.ts";
import { withResultsFile } from "./results-file.ts";
import { isSmall } from "../protocol/batch-rows.ts";
import { interpreterHere, unusablePython } from "../python/interpreter.ts";

const LAUNCHER = path.join(packageRoot, "python", "launch.py");
/** Libraries read these once, as they load, so a worker serves tasks of one number of cpus. */
const THREAD_VARIABLES = [
  "OMP_NUM_THREADS",
  "OPENBLAS_NUM_THREADS",
  "MKL_NUM_THREADS",
  "VECLIB_MAXIMUM_THREADS",
  "NUMEXPR_NUM_THREADS",
];
const MAX_SAID = 500;

/** All that tells one Python worker from another. It is plain data, for a pilot's node. */
export interface PythonWorker {
  setup: PythonSetup;
  root: string;
  cpus: number | undefined;
  /** The GPUs that it is to see. */
  devices?: string[];
  inBatchJob?: boolean;
  /** The process of a campaign, and not a worker. */
  isCampaign?: boolean;
}

export function pythonWorkerFor(run: RunInfo, { module }: CodeRef, resources?: Resources): PythonWorker {
  return { setup: run.python as PythonSetup, root: splitPythonModule(module).root, cpus: resources?.cpus };
}

export function spawnPython(events: ChannelEvents, worker: PythonWorker, resultsFile?: number): Channel {
  return withPrograms((inner) => startPython(inner, worker, resultsFile))(events);
}

const early = new Map<EarlyChannel, PythonWorker>();

/** For a pool of this machine. Only with a results file does a Python worker take batches. */
export function spawnPooledPython(events: ChannelEvents, worker: PythonWorker): Channel {
  for (const [channel, started] of early) {
    if (!isDeepStrictEqual(started, worker)) continue;
    early.delete(channel);
    const taken = channel.take(events);
    if (taken) return taken;
  }
  return withResultsFile((inner, file) => spawnPython(inner, worker, file))(events);
}

/** Starts a worker for the first pool that wants its like. Gives the function that ends it, if no pool has taken it. */
export function startPythonEarly(worker: PythonWorker): () => void {
  const channel = new EarlyChannel((events) => spawnPooledPython(events, worker));
  early.set(channel, worker);
  return () => {
    if (early.delete(channel)) channel.discard();
  };
}

export function startPython(events: ChannelEvents, worker: PythonWorker, resultsFile?: number): Channel {
  const setup = interpreterHere(worker.setup);
  const folders = [setup.codeDir];
  let greeted = false;
  let said = "";
  const channel = spawnProgram(
    {
      message(message) {
        greeted = true;
        if ("result" in message) {
          const { result } = message;
          if (result.thrown) result.value = withFullDisk(result.value, folders);
          // A result that does not fit the results file would end each batch at its first task.
          else if (!isSmall(result.value)) delete result.took;
        }
        afterOutput(() => events.message(message));
      },
      output(stream, data) {
        if (!greeted) said = (said + Buffer.from(data).toString()).slice(-MAX_SAID);
        events.output(stream, data);
      },
      exit(how) {
        const cause = greeted ? undefined : whyUnusable(how, said.trim());
        afterOutput(() => {
          if (cause !== undefined) events.message({ t: "refused", reason: unusablePython(setup, cause) });
          events.exit(how);
        });
      },
    },
    {
      argv: [setup.command, "-u", LAUNCHER, worker.isCampaign ? "campaign" : "worker"],
      env: environmentOf(worker),
      sweep: true,
    },
    resultsFile,
  );
  return {
    ...channel,
    name: channel.name.replace("process", "Python process"),
    send(message) {
      if (message.t === "hello" && !worker.isCampaign) folders.unshift(message.workDir, message.run.dir);
      channel.send(message);
    },
  };
}

function environmentOf({
  setup,
  root,
  cpus,
  devices,
  inBatchJob = false,
  isCampaign,
}: PythonWorker): NodeJS.ProcessEnv {
  const { env } = process;
  const { workspace, codeDir } = setup;
  const threads = String(cpus ?? ((inBatchJob && env.SLURM_CPUS_PER_TASK) || 1));
  // A task's own cpus go before the user's variables, and those before the default.
  const preset = isCampaign || (cpus === undefined && THREAD_VARIABLES.some((name) => env[name]));
  return {
    // So that a set of text has the same order in every worker.
    PYTHONHASHSEED: "0",
    PYTHONIOENCODING: "utf-8:backslashreplace",
    ...env,
    ...deviceEnv(devices),
    ...(!preset && Object.fromEntries(THREAD_VARIABLES.map((name) => [name, threads]))),
    FLOWSCOPE_PYTHON_WORKER: JSON.stringify({
      root,
      workspace,
      codeDir,
      inBatchJob,
      paths: setup.campaign?.paths ?? [],
    }),
    // For `open_run`, since there may be no `node` on the path.
    FLOWSCOPE_NODE: process.execPath,
  };
}

/**
 * What a job printed before its result is in other pipes, which the event loop has read once it has polled again.
 * Everything waits alike, so that the order is kept.
 */
function afterOutput(deliver: () => void): void {
  setImmediate(() => setImmediate(deliver));
}

/** Nothing for a kill or a lack of resources, after which another try may work. */
function whyUnusable(how: string, said: string): string | undefined {
  if (/\b(ENOENT|ENOTDIR)\b/.test(how)) return "there is no such file";
  if (/\bEACCES\b/.test(how)) return "it is not a program that you may run";
  if (!how.startsWith("exited")) return undefined;
  return said.startsWith("it is Python")
    ? said
    : `it ${how.slice(0, -1)} at once${said && `, saying "${said}"`}`;
}

function withFullDisk(thrown: Encoded, folders: string[]): Encoded {
  const error = tagged(thrown);
  if (error?.$ !== "error") return thrown;
  const { message, cause } = blameFullDisk(new Error(error.message), folders) as Error;
  if (cause === undefined) return thrown;
  // The earlier cause stays, since it may hold the first occurrence of something shared.
  const hidden = error.hidden.map(([key, value]) => [key === "cause" ? "context" : key, value]);
  return { ...error, message, hidden: [...hidden, ["cause", describe(cause)]] };
}
