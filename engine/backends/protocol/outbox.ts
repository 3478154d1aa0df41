/**
 * A convoy's results, in a nameless file that a worker process and its scheduler both hold open. A message between
 * processes costs more than a short task does, and a worker that kept its results could block or die with them.
 *
 * A worker writes here only until its first message since the convoy came. So the file, read ahead of each message,
 * keeps all in order.
 */
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { isLight } from "../../flow/scheduler/convoy.ts";
import type { Channel, ChannelEvents, Followed, FromWorker, Spawn, ToWorker } from "./messages.ts";

const NEWLINE = 10;

/** The scheduler's end. `spawn` hands the descriptor to its worker, and gets none if there is no room for the file. */
export function withOutbox(spawn: (events: ChannelEvents, outbox?: number) => Channel): Spawn {
  return (events) => {
    const file = openNameless();
    if (file === undefined) return spawn(events);
    /** How far it has been read; -1 with no convoy out. */
    let offset = -1;
    let open = true;
    const collect = (): void => {
      if (offset < 0) return;
      const unread = Buffer.allocUnsafe(fs.fstatSync(file).size - offset);
      const read = unread.subarray(0, fs.readSync(file, unread, { position: offset }));
      const whole = read.lastIndexOf(NEWLINE) + 1;
      if (whole === 0) return;
      offset += whole;
      const results = JSON.parse(`[${read.toString("utf8", 0, whole - 2)}]`) as Followed[];
      for (const result of results) events.message(result);
    };
    const close = (): void => {
      [open, offset] = [false, -1];
      fs.closeSync(file);
    };
    const message = (heard: FromWorker): void => {
      collect();
      events.message(heard);
    };
    // Output is put down to the job that is running, which the file may know better.
    const output: ChannelEvents["output"] = (stream, data) => {
      collect();
      events.output(stream, data);
    };
    const exit = (how: string): void => {
      collect();
      close();
      events.exit(how);
    };
    let channel: Channel;
    try {
      channel = spawn({ message, output, exit }, file);
    } catch (error) {
      close();
      throw error;
    }
    const send = (order: ToWorker): void => {
      if (order.t === "job" && open) {
        offset = order.convoy ? 0 : -1;
        if (order.convoy) fs.ftruncateSync(file);
      }
      channel.send(order);
    };
    return { ...channel, send, collect };
  };
}

function openNameless(): number | undefined {
  const name = path.join(os.tmpdir(), `flowscope-${randomUUID()}`);
  try {
    const file = fs.openSync(name, "ax+", 0o600);
    fs.unlinkSync(name);
    return file;
  } catch {
    return undefined;
  }
}

/** The worker's end. */
export class Outbox {
  private usable = false;

  constructor(private readonly file: number | undefined) {}

  heard(order: ToWorker): void {
    if (order.t === "job") this.usable = order.convoy !== undefined;
  }

  /** False when it has to go as a message. */
  put(message: FromWorker): boolean {
    if (this.file === undefined || !this.usable) return false;
    return (this.usable = Array.isArray(message) && isLight(message[2]) && append(this.file, message));
  }
}

function append(file: number, result: Followed): boolean {
  try {
    const line = `${JSON.stringify(result)},\n`;
    return fs.writeSync(file, line) === Buffer.byteLength(line);
  } catch {
    // The disk is full. A line without its end is never read.
    return false;
  }
}
