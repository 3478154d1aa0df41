// Which notices a run has sent, so that a resume does not send them again. It is apart from the journal, since a run's
// ending is told after the journal's last record. It never says where they went.
import fs from "node:fs";
import path from "node:path";
import { jsonLines } from "../../system/json-lines.ts";

export interface LoggedNotice {
  at: number;
  event: string;
  /** Equal for notices of the same thing. */
  key: string;
  /** Set in a second line, if the notice did not arrive. */
  problem?: string;
}

const logOf = (dir: string): string => path.join(dir, "notices.jsonl");

export function readNotices(dir: string): LoggedNotice[] {
  const lines = fs.existsSync(logOf(dir)) ? jsonLines(fs.readFileSync(logOf(dir), "utf8")) : [];
  return lines.filter((line): line is LoggedNotice => typeof (line as LoggedNotice | null)?.key === "string");
}

export function logNotice(dir: string, notice: LoggedNotice): void {
  try {
    fs.appendFileSync(logOf(dir), `${JSON.stringify(notice)}\n`, { mode: 0o600 });
  } catch {
    // A full disk is just what the user should hear of, and the run may have been deleted since it ended.
  }
}
