// The kernel's second thread. It hears an interrupt even while a cell spins on the first.
import net from "node:net";
import { createInterface } from "node:readline";
import { parentPort, workerData } from "node:worker_threads";
import { COMMANDS_FD, type KernelCommand } from "./messages.ts";

createInterface(new net.Socket({ fd: COMMANDS_FD, writable: false })).on("line", (line) => {
  const command = JSON.parse(line) as KernelCommand;
  if (command.t !== "run" && !(command.t === "quit" && command.waitForRuns))
    Atomics.store(workerData as Int32Array, 0, 1);
  parentPort?.postMessage(command);
});
