import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { createInterface } from "node:readline";
import type { Duplex } from "node:stream";
import { describeExit, endTree, startGuarded } from "../backends/os/process-group.ts";
import { entryPath } from "../system/installation.ts";
import { COMMANDS_FD, EVENTS_FD, type KernelCommand, type KernelEvent } from "./kernel/messages.ts";

/** For output that is still in the pipes. A program that a cell left behind could keep them open for ever. */
const MAX_DRAIN_MS = 500;

export interface KernelListener {
  /** `bytes` is the event's size. */
  event(event: KernelEvent, bytes: number): void;
  /** What programs that share the kernel's stdout and stderr have written. */
  printed(stream: "stdout" | "stderr", text: string): void;
}

/** A notebook's kernel, from the outside. It ends with this process, however that ends. */
export class KernelProcess {
  /** Says how it ended. */
  readonly exited: Promise<string>;
  private readonly commands: Duplex;
  private readonly pid: number | undefined;

  constructor(workspace: string, notebook: string, listener: KernelListener) {
    const codeDir = path.join(workspace, ".flowscope", "kernels", randomBytes(5).toString("hex"));
    // Its output goes to no terminal, whatever ours does.
    const env = { ...process.env, ELECTRON_RUN_AS_NODE: "1", FORCE_COLOR: undefined };
    const { child, killGroup } = startGuarded(env, (options) =>
      spawn(process.execPath, [entryPath("kernel"), workspace, notebook, codeDir], {
        ...options,
        cwd: path.dirname(notebook),
        stdio: ["ignore", "pipe", "pipe", "pipe", "pipe"],
      }),
    );
    this.pid = child.pid;
    let exhausted = false;
    this.commands = (child.stdio[COMMANDS_FD] as Duplex).on("error", () => {});
    createInterface(child.stdio[EVENTS_FD] as Duplex).on("line", (line) => {
      const event = parseEvent(line);
      if (event) listener.event(event, line.length);
    });
    for (const name of ["stdout", "stderr"] as const) {
      child[name]?.setEncoding("utf8").on("data", (text: string) => {
        exhausted ||= text.includes("heap out of memory");
        listener.printed(name, text);
      });
    }
    this.exited = new Promise<string>((resolve) => {
      child.on("error", (error) => resolve(`could not start (${error.message})`));
      child.on("exit", (code, signal) => {
        killGroup();
        const timer = setTimeout(() => child.stdio.forEach((pipe) => pipe?.destroy()), MAX_DRAIN_MS);
        child.on("close", () => {
          clearTimeout(timer);
          resolve(exhausted ? "ran out of memory" : describeExit(code, signal));
        });
      });
    }).finally(() => fs.promises.rm(codeDir, { recursive: true, force: true }).catch(() => {}));
  }

  send(command: KernelCommand): void {
    this.commands.write(`${JSON.stringify(command)}\n`);
  }

  async kill(): Promise<void> {
    if (this.pid !== undefined) await endTree(this.pid, this.exited, 0);
    await this.exited;
  }
}

/** A kernel that is killed leaves half a line. */
function parseEvent(line: string): KernelEvent | undefined {
  try {
    return JSON.parse(line) as KernelEvent;
  } catch {
    return undefined;
  }
}
