import { fork } from "node:child_process";
import type { Socket } from "node:net";
import type { Backend } from "../flow/backend.ts";
import { entryPath } from "../system/installation.ts";
import { poolSize, taskFolders, type PoolOptions } from "./local-options.ts";
import type { Channel, ChannelEvents, FromWorker } from "./protocol/messages.ts";
import { withOutbox } from "./protocol/outbox.ts";
import { Pool } from "./pool/pool.ts";
import { describeExit, endTree, outwaitSigterm, startGuarded } from "./os/process-group.ts";

/** For last words that are still in the pipe. A child that the worker left behind could keep it open for ever. */
const DRAIN_MS = 250;

const STDIO = ["ignore", "pipe", "pipe", "ipc"] as const;

/** Runs tasks in processes of their own, so that a crash or a leak costs one attempt and no more. */
export function processes(options: PoolOptions = {}): Backend {
  const slots = poolSize("processes", options);
  return {
    kind: "processes",
    slots,
    open: (run) => new Pool(slots, withOutbox(spawnProcess), run, taskFolders(run, options)),
  };
}

export function spawnProcess(events: ChannelEvents, outbox?: number, entry = "worker"): Channel {
  const { child, killGroup } = startGuarded({ ...process.env, ELECTRON_RUN_AS_NODE: "1" }, (options) =>
    fork(entryPath(entry), outbox === undefined ? [] : [String(STDIO.length)], {
      ...options,
      execArgv: [],
      serialization: "advanced",
      stdio: outbox === undefined ? [...STDIO] : [...STDIO, outbox],
    }),
  );
  const { pid } = child;
  const pipes = [child.stdout, child.stderr] as (Socket | null)[];
  let exhausted = false;
  child.on("message", (message) => events.message(message as FromWorker));
  child.stdout?.on("data", (data: Buffer) => events.output("stdout", data));
  child.stderr?.on("data", (data: Buffer) => {
    exhausted ||= data.includes("heap out of memory");
    events.output("stderr", data);
  });
  const ended = new Promise<string>((resolve) => {
    child.on("error", (error) => pid === undefined && resolve(`could not start: ${error.message}`));
    child.on("exit", (code, signal) => {
      killGroup();
      const report = (): void => {
        clearTimeout(timer);
        for (const pipe of pipes) pipe?.destroy();
        resolve(exhausted ? "ran out of memory." : `${describeExit(code, signal)}.`);
      };
      // A turn later: after a freeze, the timer is due before the pipes have been read.
      const timer = setTimeout(() => setImmediate(report), DRAIN_MS);
      child.on("close", report);
    });
  });
  void ended.then(async (how) => {
    await outwaitSigterm(child.exitCode, child.signalCode);
    events.exit(how);
  });
  for (const pipe of pipes) pipe?.unref();
  let working = false;
  return {
    name: `process ${pid}`,
    send(message) {
      working ||= message.t === "job";
      // A worker that has died is reported by its exit.
      if (child.connected) child.send(message, () => {});
    },
    hold: (busy) => (busy ? child.ref() : (child.unref(), child.channel?.unref())),
    kill: () => void (working && pid !== undefined ? endTree(pid, ended, 0) : child.kill("SIGKILL")),
  };
}
