import fs from "node:fs";
import path from "node:path";
import { MemoryTables } from "../../store/projection/memory-tables.ts";
import { project } from "../../store/projection/project.ts";
import { DiskFiles } from "../../store/journal/disk-files.ts";
import type { Chunk } from "../../store/journal/journal-reader.ts";
import { RunFollower } from "../../store/projection/follower.ts";
import type {
  LogRow,
  NodeRow,
  Rows,
  RunData,
  RunRow,
  SpanRow,
  TableName,
  WorkRow,
} from "../../store/projection/rows.ts";
import { runRow } from "../../store/runs/run-record.ts";
import { isExported } from "./otlp-export.ts";
import { withPrompt } from "../../store/journal/shared-prompts.ts";
import { nodeSpan, runSpan, underNode, workSpan } from "../../views/spans/work-spans.ts";

/** Lists each row as it comes to an end. One that replay only records again has not ended again. */
class EndingTables extends MemoryTables {
  readonly ended: [TableName, unknown][] = [];
  private readonly ends = new Map<string, number>();

  override put<T extends TableName>(table: T, key: string, row: Rows[T]): void {
    super.put(table, key, row);
    const { at, end, finished } = row as { at?: number; end?: number; finished?: number | null };
    const times: Partial<Record<TableName, number | null>> = {
      logs: at,
      spans: end,
      work: finished,
      nodes: finished,
    };
    const time = times[table];
    if (time == null || this.ends.get(`${table} ${key}`) === time) return;
    this.ends.set(`${table} ${key}`, time);
    this.ended.push([table, { ...row }]);
  }
}

/** Follows a journal, and keeps the spans and events that the collector has not had yet. */
export class UnsentRows extends RunFollower<EndingTables> implements RunData {
  readonly spans: SpanRow[] = [];
  readonly logs: LogRow[] = [];
  /** Holds how many of the journal's records have been sent, so that a resume goes on from there. */
  private readonly mark: string;
  private readonly parents = new Set<string | null>();
  private marked: number;
  private count = 0;

  constructor(private readonly dir: string) {
    // Only the owner sends, so there is no need to ask who that is.
    super({ files: new DiskFiles(dir), isOwned: () => true }, new EndingTables());
    this.mark = path.join(dir, "otlp-sent");
    this.marked = fs.existsSync(this.mark) ? Number(fs.readFileSync(this.mark, "utf8")) || 0 : 0;
  }

  get run(): RunRow {
    return runRow(this.tables, this.dir);
  }

  /** The run's own span, once the journal is closed. A run that waits for an answer has not ended. */
  readLast(): void {
    this.refresh();
    if (this.run.status !== "paused") this.spans.push(runSpan(this.run));
  }

  markIfAllSent(): void {
    if (this.spans.length + this.logs.length > 0 || this.count <= this.marked) return;
    this.marked = this.count;
    fs.writeFileSync(this.mark, String(this.marked));
  }

  protected override take({ records }: Chunk): void {
    const sent = Math.max(0, this.marked - this.count);
    project(records.slice(0, sent), this.tables, this.values);
    this.tables.ended.length = 0;
    project(records.slice(sent), this.tables, this.values);
    this.count += records.length;
    const { run } = this;
    for (const [table, row] of this.tables.ended.splice(0)) this.keep(run, table, row);
  }

  private keep(run: RunRow, table: TableName, row: unknown): void {
    if (table === "logs") {
      if (isExported(row as LogRow)) this.logs.push(row as LogRow);
    } else if (table === "work") {
      this.spans.push(workSpan(run, row as WorkRow));
    } else if (table === "spans") {
      const span = underNode(run, row as SpanRow);
      if (span !== row) this.parents.add(span.parent);
      this.spans.push(withPrompt(span, this.values));
    } else {
      const span = nodeSpan(run, row as NodeRow);
      if (this.parents.delete(span.id)) this.spans.push(span);
    }
  }
}
