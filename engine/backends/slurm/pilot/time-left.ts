import { now } from "../../../system/clock.ts";
import { callSlurm, clusterArgs, type Cluster } from "../client/client.ts";

/** A task that asks for all of an allocation's time can start while this much of it is left. */
const NEARLY_ALL = 0.9;

/** How long an allocation will last, as Slurm last said. Times are in milliseconds. */
export class TimeLeft {
  private endsAt: number;

  /** `limit` is what was asked for, and holds until Slurm answers. */
  constructor(public limit: number) {
    this.endsAt = now() + limit;
  }

  get left(): number {
    return Math.max(0, this.endsAt - now());
  }

  /** No allocation ever has its whole limit left, so for that one that is nearly new will do. */
  covers(needed: number): boolean {
    return this.left >= (needed === this.limit ? this.limit * NEARLY_ALL : needed);
  }

  /** If Slurm does not answer, what was known stands. */
  async ask(cluster: Cluster, id: string): Promise<void> {
    const args = [`--jobs=${id}`, "--noheader", "--Format=JobID:|,TimeLimit:|,TimeLeft:"];
    const said = await callSlurm("squeue", [...clusterArgs(cluster), ...args]).catch(() => "");
    // An array's own id lists every element.
    const row = said.split("\n").find((line) => line.startsWith(`${id}|`));
    const [, limit, left] = row?.split("|") ?? [];
    if (!limit || !left) return;
    this.limit = parseDuration(limit);
    this.endsAt = now() + parseDuration(left);
  }
}

/** squeue's [[days-]hours:]minutes:seconds. It calls a time that has run out INVALID, and any other word sets no end. */
export function parseDuration(text: string): number {
  const parts = /^(?:(?:(\d+)-)?(\d+):)?(\d+):(\d+)$/.exec(text.trim());
  if (!parts) return text.includes("INVALID") ? 0 : Infinity;
  const [, days = 0, hours = 0, minutes, seconds] = parts;
  return (((Number(days) * 24 + Number(hours)) * 60 + Number(minutes)) * 60 + Number(seconds)) * 1000;
}
