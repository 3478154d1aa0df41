import { AsyncLocalStorage } from "node:async_hooks";
import fs from "node:fs";
import type { Output } from "../document/document.ts";
import { MAX_RICH_BYTES, tooLarge } from "../document/output-log.ts";
import { EVENTS_FD, type CellRequest, type KernelEvent } from "./messages.ts";

/** A loop that catches the interrupt and awaits again is left hanging after this many. */
const MAX_REJECTIONS = 100;

/** Follows a cell's code across `await`, so that late output still finds its cell. */
export const currentExecution = new AsyncLocalStorage<Execution>();

export class Interrupted extends Error {
  override readonly name = "Interrupted";

  constructor() {
    super("The cell was interrupted. Variables are kept.");
  }
}

/** One execution of one cell. */
export class Execution {
  interrupted = false;
  private readonly waiting = new Set<(error: Error) => void>();
  private rejections = 0;

  constructor(readonly request: CellRequest) {}

  emit(output: Output): void {
    const { cell } = this.request;
    const line = JSON.stringify({ t: "output", cell, output } satisfies KernelEvent);
    if (line.length <= MAX_RICH_BYTES) return sendLine(line);
    this.emit(tooLarge(line.length));
  }

  /** As `value`, unless an interrupt comes first. */
  race<T>(value: T): Promise<Awaited<T>> {
    return new Promise((resolve, reject) => {
      if (!this.interrupted) this.waiting.add(reject);
      else if (this.rejections++ < MAX_REJECTIONS) reject(new Interrupted());
      Promise.resolve(value).then(
        (result) => this.waiting.delete(reject) && resolve(result),
        (error: Error) => this.waiting.delete(reject) && reject(error),
      );
    });
  }

  interrupt(): void {
    this.interrupted = true;
    for (const reject of this.waiting) reject(new Interrupted());
    this.waiting.clear();
  }
}

export function send(event: KernelEvent): void {
  sendLine(JSON.stringify(event));
}

/** It blocks, so a loop that prints is heard while it runs and cannot outrun the host. */
function sendLine(line: string): void {
  fs.writeFileSync(EVENTS_FD, `${line}\n`);
}
