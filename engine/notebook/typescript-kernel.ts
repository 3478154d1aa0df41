import { randomBytes } from "node:crypto";
import path from "node:path";
import { entryPath } from "../system/installation.ts";
import { KernelProcess, lostKernel, type Kernel, type KernelListener } from "./kernel-process.ts";
import type { KernelCommand, KernelEvent } from "./kernel/messages.ts";

/** Starts the process of `kernel/kernel.ts`. */
export function startTypeScriptKernel(workspace: string, notebook: string, listener: KernelListener): Kernel {
  const scratch = path.join(workspace, ".flowscope", "kernels", randomBytes(5).toString("hex"));
  const args = [entryPath("kernel"), workspace, notebook, scratch];
  let exhausted = false;
  const child = new KernelProcess<KernelCommand, KernelEvent>(
    { command: process.execPath, args, env: process.env, notebook, scratch },
    {
      event: (event, bytes) => listener.event(event, bytes),
      printed(name, text) {
        exhausted ||= text.includes("heap out of memory");
        listener.printed(name, text);
      },
    },
  );
  return {
    exited: child.exited.then((how) => lostKernel(exhausted ? "ran out of memory" : how)),
    send: (command) => child.send(command),
    kill: () => child.killTree(),
  };
}
