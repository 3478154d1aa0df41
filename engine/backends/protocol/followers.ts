import type { Job } from "../../flow/backend.ts";
import type { CodeRef } from "../../flow/events.ts";

type Row = [
  uid: string,
  name: string,
  attempt: number,
  execution: number,
  args: Job["args"],
  arrivals: Job["arrivals"],
  definition: string,
  ordinal: number,
];

/** Rows of JSON cost far less than cloned objects. Followers hold no bytes, and share their leader's module. */
export function packFollowers(jobs: Job[]): string {
  const row = ({ uid, name, attempt, execution, args, arrivals, code }: Job): Row => {
    const { name: definition, ordinal } = code as CodeRef;
    return [uid, name, attempt, execution, args, arrivals, definition, ordinal];
  };
  return JSON.stringify(jobs.map(row));
}

export function unpackFollowers(text: string, leader: Job): Job[] {
  const { module } = leader.code as CodeRef;
  return (JSON.parse(text) as Row[]).map((row) => ({
    type: "task",
    uid: row[0],
    name: row[1],
    attempt: row[2],
    execution: row[3],
    args: row[4],
    arrivals: row[5],
    code: { module, name: row[6], ordinal: row[7] },
  }));
}
