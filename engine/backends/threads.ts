/**
 * The places where tasks and agents run. Each backend here gives the scheduler an `Executor`, and holds nothing until
 * a run opens it. Nothing that a backend starts outlives its run, except Slurm's batch jobs, which a resume takes over.
 *
 * `queue/` keeps to the slots and `gpus/` to the devices, `pool/` is the engine's end of `protocol/` and `worker/` the other end. `commands/` runs
 * programs as tasks, `python/` starts Python workers, and `os/` deals with process groups, output and disks.
 */
import { MessageChannel, receiveMessageOnPort } from "node:worker_threads";
import type { Backend } from "../flow/backend.ts";
import { entryPath } from "../system/installation.ts";
import { startThread } from "./os/blocking-programs.ts";
import { openPools, poolSize, type PoolOptions } from "./local-options.ts";
import type { FromWorker } from "./protocol/messages.ts";
import { BatchingExecutor } from "./pool/batching-executor.ts";
import type { Channel, ChannelEvents } from "./pool/channel.ts";

/** Runs tasks on worker threads of the run's process. */
export function threads(options: PoolOptions = {}): Backend {
  const slots = poolSize("threads", options);
  return {
    kind: "threads",
    slots,
    open: (run) => new BatchingExecutor(openPools(slots, { node: spawnThread }, run, options)),
  };
}

function spawnThread(events: ChannelEvents): Channel {
  // A port of our own, since a library in a task may post to the thread's parent.
  const { port1: port, port2 } = new MessageChannel();
  // The flags of whatever started us, such as --eval, are not meant for our entry point.
  const { worker, terminate } = startThread(entryPath("worker"), {
    execArgv: [],
    workerData: port2,
    transferList: [port2],
  });
  let failure: string | undefined;
  port.on("message", (message: FromWorker) => events.message(message)).unref();
  worker.on("error", (error: Error) => {
    failure = `failed: ${error.message}`;
  });
  worker.on("exit", (code) => {
    for (let last = receiveMessageOnPort(port); last; last = receiveMessageOnPort(port))
      events.message(last.message as FromWorker);
    events.exit(failure ?? `exited with code ${code}.`);
  });
  return {
    name: `thread ${worker.threadId}`,
    send: (message) => port.postMessage(message),
    hold: (busy) => (busy ? worker.ref() : worker.unref()),
    kill: () => void terminate(),
  };
}
