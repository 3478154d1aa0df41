import fs from "node:fs";
import { isSmall } from "../protocol/batch-rows.ts";
import type { FromWorker, ToWorker } from "../protocol/messages.ts";

/** The worker's end of the results file, which `pool/results-file.ts` explains. */
export class ResultsWriter {
  private descriptor: number | undefined;
  private usable = false;

  heard(message: ToWorker): void {
    if (message.t === "hello") this.descriptor = message.resultsFd;
    if (message.t === "job") this.usable = message.batch !== undefined;
  }

  /** False when it has to go as a message, as all then must until the next batch. */
  put(message: FromWorker): boolean {
    const { descriptor } = this;
    if (descriptor === undefined || !this.usable) return false;
    this.usable = Array.isArray(message) && isSmall(message[2]) && append(descriptor, message);
    return this.usable;
  }
}

function append(descriptor: number, message: FromWorker): boolean {
  try {
    const line = `${JSON.stringify(message)}\n`;
    return fs.writeSync(descriptor, line) === Buffer.byteLength(line);
  } catch {
    // The disk is full. A line without its end is never read.
    return false;
  }
}
