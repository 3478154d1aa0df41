import { spawn, type ChildProcessWithoutNullStreams } from "node:child_process";
import type { Socket } from "node:net";
import readline from "node:readline";
import { messageOf } from "../../../flow/errors.ts";
import type { OutputStream } from "../../../flow/output-files.ts";
import type { Channel, ChannelEvents } from "../../pool/channel.ts";
import type { FromWorker, ToWorker } from "../../protocol/messages.ts";
import type { PythonWorker } from "../../pool/python-channel.ts";
import { clientEnv, notFound } from "../client/client.ts";
import { MAX_TAIL_BYTES } from "../client/endings.ts";
import { fromLine, toLine } from "./lines.ts";

export type ToNode = { worker: number } & (
  | { t: "spawn"; python?: PythonWorker | undefined; devices?: string[] | undefined }
  | { t: "kill" }
  | { t: "send"; message: ToWorker }
);

export type FromNode =
  | { t: "ready"; node: string; devices: string[] }
  | { t: "message"; worker: number; message: FromWorker }
  | { t: "output"; worker: number; stream: OutputStream; data: Uint8Array }
  | { t: "exit"; worker: number; how: string };

/** One node of a pilot, through the streams of one srun: no port is opened, and no file is polled. */
export class NodeLink {
  name = "";
  /** The GPUs that Slurm has given its step. */
  devices: string[] = [];
  /** Never settles for a node that does not come up. */
  readonly ready: Promise<void>;
  /** Gives the end of what srun and the node wrote to stderr. */
  readonly exited: Promise<string>;
  private readonly srun: ChildProcessWithoutNullStreams;
  private readonly workers = new Map<number, ChannelEvents>();
  private readonly busy = new Set<number>();
  private lostHow: string | undefined;
  private count = 0;

  constructor(
    private readonly job: string,
    args: string[],
  ) {
    // Out of reach of the terminal's Ctrl-C, which is for the run to act on.
    const srun = spawn("srun", args, { env: clientEnv(), detached: true });
    this.srun = srun;
    let stderr = "";
    srun.stdin.on("error", () => {});
    srun.stderr.setEncoding("utf8").on("data", (text: string) => {
      stderr = (stderr + text).slice(-MAX_TAIL_BYTES);
    });
    srun.on("error", (error: NodeJS.ErrnoException) => {
      stderr = error.code === "ENOENT" ? notFound("srun") : error.message;
    });
    this.exited = new Promise((resolve) => srun.on("close", () => resolve(stderr.trim())));
    this.ready = new Promise((resolve) => {
      readline.createInterface({ input: srun.stdout }).on("line", (line) => {
        let message: FromNode | undefined;
        try {
          message = fromLine<FromNode>(line);
        } catch (error) {
          // Mostly the step was killed in mid-line. If it was not, a task would wait for this message for ever.
          stderr += `\nA message from the node cannot be read: ${messageOf(error)}.`;
          srun.stdin.end();
        }
        if (message?.t !== "ready") return message && this.receive(message);
        this.name = message.node;
        this.devices = message.devices;
        resolve();
      });
    });
  }

  spawn(events: ChannelEvents, python?: PythonWorker, devices?: string[]): Channel {
    this.count++;
    const worker = this.count;
    this.workers.set(worker, events);
    this.send({ t: "spawn", worker, python, devices });
    const { lostHow } = this;
    if (lostHow !== undefined) queueMicrotask(() => this.lose(lostHow));
    return {
      name: `${this.name} ${python ? "Python " : ""}worker ${worker}, job ${this.job}`,
      send: (message) => this.send({ t: "send", worker, message }),
      hold: (busy) => this.hold(worker, busy),
      kill: () => this.send({ t: "kill", worker }),
    };
  }

  /** The node's process exits when its input ends. One that has yet to come up may never read it. */
  end(): void {
    this.hold(0, true);
    this.srun.stdin.end();
    if (this.name === "") this.srun.kill("SIGTERM");
  }

  /** `how` completes "The worker …". */
  lose(how: string): void {
    this.lostHow = how;
    for (const worker of this.workers.keys()) this.receive({ t: "exit", worker, how });
  }

  private send(order: ToNode): void {
    if (this.srun.stdin.writable) this.srun.stdin.write(toLine(order));
  }

  private receive(message: Exclude<FromNode, { t: "ready" }>): void {
    const events = this.workers.get(message.worker);
    if (message.t === "message") return events?.message(message.message);
    if (message.t === "output") return events?.output(message.stream, message.data);
    this.workers.delete(message.worker);
    events?.exit(message.how);
    this.hold(message.worker, false);
  }

  /** Worker 0 is the link itself. */
  hold(worker: number, busy: boolean): void {
    if (busy) this.busy.add(worker);
    else this.busy.delete(worker);
    const { srun } = this;
    for (const handle of [srun, srun.stdout as Socket, srun.stderr as Socket, srun.stdin as Socket])
      handle[this.busy.size > 0 ? "ref" : "unref"]();
  }
}
