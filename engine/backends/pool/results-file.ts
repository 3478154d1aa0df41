/**
 * A batch's results, in a nameless file that a worker process and the engine both hold open. A message wakes the
 * engine, which costs more than a short task does, and a worker that kept its results could block or die with them.
 *
 * A worker writes here only until its first message since the batch came. So the file, read ahead of each message,
 * keeps all in order.
 */
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import type { ShortResult, ToWorker } from "../protocol/messages.ts";
import { RESULTS_FD } from "../protocol/socket.ts";
import type { Channel, ChannelEvents, Spawn } from "./channel.ts";

/** `spawn` hands the file to its worker as `RESULTS_FD`, and gets none if there is no room for one. */
export function withResultsFile(spawn: (events: ChannelEvents, file?: number) => Channel): Spawn {
  return (events) => {
    const descriptor = openNameless();
    if (descriptor === undefined) return spawn(events);
    const file = new ResultsFile(descriptor);
    const collect = (): void => {
      for (const result of file.read()) events.message(result);
    };
    let channel: Channel;
    try {
      channel = spawn(afterCollecting(events, collect, file), descriptor);
    } catch (error) {
      file.close();
      throw error;
    }
    const send = (message: ToWorker): void => {
      if (message.t === "job") file.reset(message.batch !== undefined);
      channel.send(message.t === "hello" ? { ...message, resultsFd: RESULTS_FD } : message);
    };
    return { ...channel, send, collect };
  };
}

/** Output too, since it is put down to the job that is running, which the file may know better. */
function afterCollecting(events: ChannelEvents, collect: () => void, file: ResultsFile): ChannelEvents {
  return {
    message(message) {
      collect();
      events.message(message);
    },
    output(stream, data) {
      collect();
      events.output(stream, data);
    },
    exit(how) {
      collect();
      file.close();
      events.exit(how);
    },
  };
}

class ResultsFile {
  /** How far it has been read. Undefined while the worker has no batch. */
  private offset: number | undefined;
  private open = true;

  constructor(private readonly descriptor: number) {}

  reset(forBatch: boolean): void {
    if (!this.open) return;
    this.offset = forBatch ? 0 : undefined;
    if (forBatch) fs.ftruncateSync(this.descriptor);
  }

  /** The whole lines that are new. */
  read(): ShortResult[] {
    const { descriptor, offset } = this;
    if (offset === undefined) return [];
    const unread = Buffer.allocUnsafe(fs.fstatSync(descriptor).size - offset);
    const bytes = unread.subarray(0, fs.readSync(descriptor, unread, { position: offset }));
    const end = bytes.lastIndexOf("\n");
    if (end === -1) return [];
    this.offset = offset + end + 1;
    return JSON.parse(`[${bytes.toString("utf8", 0, end).replaceAll("\n", ",")}]`) as ShortResult[];
  }

  close(): void {
    this.open = false;
    this.offset = undefined;
    fs.closeSync(this.descriptor);
  }
}

function openNameless(): number | undefined {
  const name = path.join(os.tmpdir(), `flowscope-${randomUUID()}`);
  try {
    const descriptor = fs.openSync(name, "ax+", 0o600);
    fs.unlinkSync(name);
    return descriptor;
  } catch {
    // Results then go as messages.
    return undefined;
  }
}
