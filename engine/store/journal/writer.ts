import fs from "node:fs";
import { Fence } from "../../system/fence.ts";
import type { Encoded } from "../../values/encoded.ts";
import { KeyFinder } from "./found-keys.ts";
import { journalPath, wholeLength } from "./journal-file.ts";
import { VALUE_FIELDS, type JournalRecord } from "./records.ts";
import { splitPrompt } from "./shared-prompts.ts";
import { taskLine } from "./task-lines.ts";
import { ValueStore } from "./value-store.ts";

/** What a power cut can lose. A crash of the process loses nothing that was flushed. */
const SYNC_EVERY_MS = 250;

/** A loop that submits without a pause must not keep all its lines in memory. */
const MAX_PENDING = 1 << 16;

/** The journal's one writer. Records gather for a turn of the event loop and go out in one write. */
export class JournalWriter {
  private readonly file: string;
  private readonly fence: Fence;
  private readonly descriptor: number;
  private readonly values: ValueStore;
  private readonly keys: KeyFinder;
  private readonly syncTimer: NodeJS.Timeout;
  private lines = "";
  private scheduled = false;
  private unsynced = false;
  private syncing = false;
  private readonly unsyncedValues = new Set<string>();
  private open = true;

  /** `onFailure` hears of a write that failed, or that the run has another owner. Nothing is written after that, and `flush` gives false. */
  constructor(
    runDir: string,
    private readonly onFailure: (error: Error) => void,
  ) {
    const file = journalPath(runDir);
    this.file = file;
    this.descriptor = fs.openSync(file, "a", 0o600);
    const length = wholeLength(file);
    this.fence = Fence.of(runDir);
    if (this.fence.replaced) {
      fs.closeSync(this.descriptor);
      throw this.fence.error();
    }
    // A line that a crash cut short would otherwise run into the next one.
    fs.ftruncateSync(this.descriptor, length);
    this.keys = new KeyFinder(runDir);
    this.values = new ValueStore(runDir, (written, data) => {
      this.unsyncedValues.add(written);
      if (typeof data === "string") this.keys.search(data);
    });
    this.syncTimer = setInterval(() => void this.syncInBackground(), SYNC_EVERY_MS).unref();
  }

  append(record: JournalRecord<Encoded>): void {
    if (!this.open) return;
    try {
      this.lines += taskLine(record) ?? `${JSON.stringify(this.stored(record))}\n`;
    } catch (error) {
      this.fail(error);
    }
    if (this.lines.length > MAX_PENDING) this.flush();
    if (this.scheduled) return;
    this.scheduled = true;
    setImmediate(() => {
      this.scheduled = false;
      this.flush();
    });
  }

  /** True once all that was appended is in the file. */
  flush(): boolean {
    if (this.open && this.fence.replaced) this.stop(this.fence.error());
    if (this.open && this.lines) {
      const { lines } = this;
      this.lines = "";
      this.unsynced = true;
      try {
        this.keys.search(lines);
        fs.writeFileSync(this.descriptor, lines);
      } catch (error) {
        this.fail(error);
      }
    }
    return this.open;
  }

  /** True once all that was appended is on the disk. Values go first, since the journal names them. */
  sync(): boolean {
    if (!this.flush()) return false;
    try {
      for (const file of this.unsyncedValues) {
        const descriptor = fs.openSync(file, "r");
        fs.fdatasyncSync(descriptor);
        fs.closeSync(descriptor);
      }
      this.unsyncedValues.clear();
      fs.fdatasyncSync(this.descriptor);
    } catch (error) {
      this.fail(error);
    }
    return this.open;
  }

  close(): void {
    if (!this.sync()) return;
    this.open = false;
    clearInterval(this.syncTimer);
    fs.closeSync(this.descriptor);
    try {
      this.keys.searchOutputs();
    } catch {
      // The run has ended well, whatever has become of its output's files.
    }
  }

  private stored(record: JournalRecord<Encoded>): object {
    const stored: Record<string, unknown> = record.t === "span" ? { ...splitPrompt(record) } : { ...record };
    for (const field of VALUE_FIELDS) {
      if (stored[field] !== undefined) stored[field] = this.values.put(stored[field] as Encoded);
    }
    return stored;
  }

  private async syncInBackground(): Promise<void> {
    if (!this.unsynced || this.syncing) return;
    this.unsynced = false;
    this.syncing = true;
    try {
      for (const file of [...this.unsyncedValues, this.file]) {
        const handle = await fs.promises.open(file, "r");
        await handle.datasync().finally(() => handle.close());
        this.unsyncedValues.delete(file);
      }
    } catch (error) {
      this.fail(error);
    }
    this.syncing = false;
  }

  private fail(cause: unknown): void {
    const reason = (cause as Error).message;
    const message = `The run's journal could not be written (${reason}). Make room, then resume.`;
    this.stop(this.fence.replaced ? this.fence.error() : new Error(message, { cause }));
  }

  private stop(error: Error): void {
    if (!this.open) return;
    this.open = false;
    clearInterval(this.syncTimer);
    fs.closeSync(this.descriptor);
    this.onFailure(error);
  }
}
