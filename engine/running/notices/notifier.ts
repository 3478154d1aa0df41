// Notices: tells a run's hook of each question, limit, failure and ending, once.
//
// It follows the journal from outside the run's thread, so a campaign that spins or dies is still told of, and a hook
// that fails or hangs holds nothing up. A hook lives only in memory: its URL is a secret.
import fs from "node:fs";
import { appendOutput } from "../../backends/os/output-capture.ts";
import { outputPath } from "../../flow/output-files.ts";
import { urlsIn, type Hook } from "../../loading/hook.ts";
import type { Chunk } from "../../store/journal/journal-reader.ts";
import { RunFollower } from "../../store/projection/follower.ts";
import { MemoryTables } from "../../store/projection/memory-tables.ts";
import { HEADLINES, type RunRow } from "../../store/projection/rows.ts";
import { logNotice, readNotices } from "../../store/runs/notice-log.ts";
import { runRow, runSource } from "../../store/runs/run-record.ts";
import { now } from "../../system/clock.ts";
import { secretHider } from "../../telemetry/secrets.ts";
import { deliver, type HookSite } from "./deliver.ts";
import { noticeOf, type Notice } from "./notice.ts";
import { hideUrls } from "./written-urls.ts";
import { Fence } from "../../system/fence.ts";

const LOOK_MS = 100;

export interface NotifierOptions extends HookSite {
  hook: Hook;
  /** The journal's length before this start. */
  from: number;
  /** This start came with an answer, so a question that reads as an earlier one is a new one. */
  answered: boolean;
  /** Hears of a notice that did not arrive. */
  warn(text: string): void;
}

export class Notifier extends RunFollower<MemoryTables> {
  private readonly fence: Fence;
  private readonly told: Set<string>;
  private readonly timer = setInterval(() => this.look(LOOK_MS / 5), LOOK_MS).unref();
  /** The key of the question that is waiting. */
  private asking: string | undefined;
  private sending = Promise.resolve();

  constructor(
    private readonly dir: string,
    private readonly options: NotifierOptions,
  ) {
    super({ ...runSource(dir), isOwned: () => true }, new MemoryTables(), {
      types: [...HEADLINES, "meters"],
    });
    this.fence = Fence.of(dir);
    const earlier = readNotices(dir).filter(({ problem }) => problem === undefined);
    // A resume that has nothing to do ends as the run had, which is no news.
    const standing = earlier.filter(({ event }, index) =>
      event === "done" ? index === earlier.length - 1 : !(event === "question" && options.answered),
    );
    this.told = new Set(standing.map(({ key }) => key));
  }

  /** Reads to the journal's end at once. `unrecorded` is a failure that it could not hold. Resolves when all is sent. */
  close(unrecorded?: Error): Promise<void> {
    clearInterval(this.timer);
    this.look(Infinity);
    if (unrecorded && this.tables.all("run").length > 0) {
      const { name, message } = unrecorded;
      const error = { name, message } as RunRow["error"];
      this.tell({ ...runRow(this.tables, this.dir), status: "failed", pause: null, finished: now(), error });
    }
    return this.sending;
  }

  protected override take({ records, ends }: Chunk): void {
    for (const [index, record] of records.entries()) {
      super.take({ records: [record], ends: [] });
      // After a takeover, the records are another owner's to tell.
      if ((ends[index] ?? 0) <= this.options.from || this.fence.replaced) continue;
      if (record.t === "continue" && this.asking) this.told.delete(this.asking);
      if (record.t === "pause" || record.t === "finish" || (record.t === "meters" && record.overrun))
        this.tell(runRow(this.tables, this.dir));
    }
  }

  private look(ms: number): void {
    try {
      this.advanceUntil(performance.now() + ms);
    } catch {
      // A journal that cannot be read fails the run by itself, and that is then told.
    }
  }

  private tell(run: RunRow): void {
    const { notice, key = "" } = noticeOf(run, this.values, (text) => this.hide(text)) ?? {};
    if (notice?.event === "question") this.asking = key;
    if (!notice || this.told.has(key)) return;
    this.told.add(key);
    const entry = { at: now(), event: notice.event, key };
    // Before it is sent, and while this process still owns the run, so that no resume can send it too.
    logNotice(this.dir, entry);
    this.sending = this.sending.then(async () => {
      const problem = await deliver(this.options.hook, notice, this.options);
      if (problem === undefined) return;
      logNotice(this.dir, { ...entry, problem: this.hide(problem) });
      this.report(notice, this.hide(problem));
    });
  }

  private report({ event, run }: Notice, problem: string): void {
    const line = `The notice "${event}" of run ${run} was not delivered: ${problem}.\n`;
    if (fs.existsSync(this.dir)) appendOutput(outputPath(this.dir, null, 0, "stderr"), line);
    this.options.warn(line);
  }

  private hide(text: string): string {
    return secretHider(this.options.env)(hideUrls(text, urlsIn(this.options.hook)));
  }
}
