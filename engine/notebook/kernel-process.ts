import { spawn } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { createInterface } from "node:readline";
import type { Duplex } from "node:stream";
import { describeExit, endTree, startGuarded } from "../backends/os/process-group.ts";
import { COMMANDS_FD, EVENTS_FD, type KernelCommand, type KernelEvent } from "./kernel/messages.ts";

/** For output that is still in the pipes. A program that a cell left behind could keep them open for ever. */
const MAX_DRAIN_MS = 500;

/** A notebook's kernel, from the outside, in either language. */
export interface Kernel {
  /** Says how it ended, in a sentence. */
  readonly exited: Promise<string>;
  send(command: KernelCommand): void;
  kill(): Promise<void>;
}

export interface KernelListener<Event = KernelEvent> {
  /** `bytes` is the event's size. */
  event(event: Event, bytes: number): void;
  /** What programs that share the kernel's stdout and stderr have written. */
  printed(stream: "stdout" | "stderr", text: string): void;
}

interface Program {
  command: string;
  args: string[];
  env: NodeJS.ProcessEnv;
  notebook: string;
  /** Removed when it has ended. */
  scratch: string;
}

/** A process group that takes commands and gives events, as lines of JSON. It ends with this process, however that ends. */
export class KernelProcess<Command, Event> {
  /** Says how it ended, as in "exited with code 1". */
  readonly exited: Promise<string>;
  /** Spares the descendants that have left the group. */
  readonly killGroup: () => void;
  private readonly commands: Duplex;
  private readonly pid: number | undefined;

  constructor({ command, args, env, notebook, scratch }: Program, listener: KernelListener<Event>) {
    // Its output goes to no terminal, whatever ours does.
    const { child, killGroup } = startGuarded({ ...env, FORCE_COLOR: undefined }, (options) =>
      spawn(command, args, {
        ...options,
        cwd: path.dirname(notebook),
        stdio: ["ignore", "pipe", "pipe", "pipe", "pipe"],
      }),
    );
    this.pid = child.pid;
    this.killGroup = killGroup;
    this.commands = (child.stdio[COMMANDS_FD] as Duplex).on("error", () => {});
    createInterface(child.stdio[EVENTS_FD] as Duplex).on("line", (line) => {
      const event = parseLine(line) as Event | undefined;
      if (event) listener.event(event, line.length);
    });
    for (const name of ["stdout", "stderr"] as const)
      child[name]?.setEncoding("utf8").on("data", (text: string) => listener.printed(name, text));
    this.exited = new Promise<string>((resolve) => {
      child.on("error", (error) => resolve(`could not start (${error.message})`));
      child.on("exit", (code, signal) => {
        killGroup();
        const timer = setTimeout(() => child.stdio.forEach((pipe) => pipe?.destroy()), MAX_DRAIN_MS);
        child.on("close", () => {
          clearTimeout(timer);
          resolve(describeExit(code, signal));
        });
      });
    }).finally(() => fs.promises.rm(scratch, { recursive: true, force: true }).catch(() => {}));
  }

  send(command: Command): void {
    this.commands.write(`${JSON.stringify(command)}\n`);
  }

  async killTree(): Promise<void> {
    if (this.pid !== undefined) await endTree(this.pid, this.exited, 0);
    await this.exited;
  }
}

export function lostKernel(how: string): string {
  return `The kernel ${how}. Its variables are gone: run the cells again.`;
}

/** A kernel that is killed leaves half a line. */
function parseLine(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}
