import { spawn, type ChildProcess, type SpawnOptions, type StdioOptions } from "node:child_process";
import type { Socket } from "node:net";
import { entryPath } from "../../system/installation.ts";
import { deviceEnv } from "../gpus/devices.ts";
import { describeExit, endTree, outwaitSigterm, startGuarded } from "../os/process-group.ts";
import type { FromWorker } from "../protocol/messages.ts";
import { PROTOCOL_FD, readMessages, sendMessage } from "../protocol/socket.ts";
import type { Channel, ChannelEvents } from "./channel.ts";

/** For what a dead worker has left in its pipes. A child that it left behind could keep them open for ever. */
const MAX_DRAIN_MS = 250;

export interface WorkerProgram {
  argv: [string, ...string[]];
  env: NodeJS.ProcessEnv;
  /** For a worker that does not guard the programs which its tasks start: see `startGuarded`. */
  sweep?: boolean;
}

/** Starts a worker process from one of our entry points. */
export function spawnProcess(
  events: ChannelEvents,
  entry = "worker",
  resultsFile?: number,
  devices?: string[],
): Channel {
  const env = { ...process.env, ...deviceEnv(devices) };
  return spawnProgram(events, { argv: [process.execPath, entryPath(entry)], env }, resultsFile);
}

export function spawnOnGpus(events: ChannelEvents, devices: string[]): Channel {
  return spawnProcess(events, "worker", undefined, devices);
}

export function spawnProgram(events: ChannelEvents, program: WorkerProgram, resultsFile?: number): Channel {
  const [command, ...args] = program.argv;
  const stdio: StdioOptions = ["ignore", "pipe", "pipe", "pipe", resultsFile ?? "ignore"];
  const start = (options: SpawnOptions): ChildProcess => spawn(command, args, { ...options, stdio });
  const { child, killGroup } = startGuarded(program.env, start, program.sweep);
  const { pid } = child;
  // A process that could not start for lack of descriptors has no pipes.
  const pipes = ((child.stdio as unknown[] | undefined) ?? []) as (Socket | null)[];
  const socket = pipes[PROTOCOL_FD];
  /** Why it ended, where its exit code would say less. */
  let cause: string | undefined;
  let working = false;
  const kill = (): void =>
    void (working && pid !== undefined ? endTree(pid, ended, 0) : child.kill("SIGKILL"));
  const malformed = ({ message }: Error): void => {
    cause = `wrote something else than Flowscope's protocol to its descriptor ${PROTOCOL_FD}: ${message}.`;
    kill();
  };
  if (socket) readMessages(socket, (message: FromWorker) => events.message(message), malformed);
  child.stdout?.on("data", (data: Buffer) => events.output("stdout", data));
  child.stderr?.on("data", (data: Buffer) => {
    if (data.includes("heap out of memory")) cause = "ran out of memory.";
    events.output("stderr", data);
  });
  const ended = new Promise<string>((resolve) => {
    child.on("error", (error) => pid === undefined && resolve(`could not start: ${error.message}`));
    child.on("exit", (code, signal) => {
      killGroup();
      const report = (): void => {
        clearTimeout(timer);
        for (const pipe of pipes) pipe?.destroy();
        resolve(cause ?? `${describeExit(code, signal)}.`);
      };
      // A turn later: after a freeze, the timer is due before the pipes have been read.
      const timer = setTimeout(() => setImmediate(report), MAX_DRAIN_MS);
      child.on("close", report);
    });
  });
  void ended.then(async (how) => {
    await outwaitSigterm(child.exitCode, child.signalCode);
    events.exit(how);
  });
  for (const pipe of pipes) pipe?.unref();
  return {
    name: `process ${pid}`,
    send(message) {
      working ||= message.t === "job";
      if (socket?.writable) sendMessage(socket, message);
    },
    hold: (busy) => (busy ? child.ref() : child.unref()),
    kill,
  };
}
