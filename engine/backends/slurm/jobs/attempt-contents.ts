// What the files of a batch job's attempt hold, and how they are written. docs/protocol.md describes both.
import type { JobResult } from "../../../flow/backend.ts";
import type { ProgramEvent } from "../../../flow/events.ts";
import type { Note, RunInfo } from "../../../flow/scope.ts";
import type { Encoded } from "../../../values/encoded.ts";
import { decodeMessage, encodeMessage } from "../../protocol/encoding.ts";
import { PROTOCOL_VERSION, type PortableJob } from "../../protocol/messages.ts";

/** Which job of which call of sbatch. */
export interface Position {
  submission: string;
  index: number;
}

export interface Order {
  run: RunInfo;
  workDir: string;
  job: PortableJob;
  position: Position;
}

export interface Start {
  at: number;
  node: string;
  /** How often Slurm had requeued the job by then. */
  restarts: number;
}

export interface Report {
  result: JobResult;
  /** Absent if the task's module could not be loaded. */
  start: Start | undefined;
  restarts: number;
  notes: Note[];
}

export interface Point {
  name: string;
  value: Encoded;
  step?: number | undefined;
}

export interface Contents {
  order: Order;
  start: Start;
  /** Ahead of the report, which a job that is killed never makes. */
  program: ProgramEvent;
  result: Report;
  /** Apart from a result, since it may only be how the task took Slurm's signal, and a requeue may follow. */
  failure: Report;
}

export interface FileFormat {
  write<K extends keyof Contents>(kind: K, content: Contents[K]): Uint8Array;
  /** Throws the reason, if the bytes are not whole or are of another version. */
  read<K extends keyof Contents>(kind: K, bytes: Buffer): Contents[K];
  /** One line of the metrics file, without its end. */
  writePoint(point: Point): string;
  readPoint(line: string): Point;
}

const HEADER = /^flowscope (\d+)\n/;

/** A line with the protocol's version, and then one message. */
export const CURRENT_FORMAT: FileFormat = {
  write: (_kind, content) =>
    Buffer.concat([Buffer.from(`flowscope ${PROTOCOL_VERSION}\n`), ...encodeMessage(content)]),
  read(_kind, bytes) {
    const [header, version] = HEADER.exec(bytes.toString("latin1", 0, 32)) ?? [];
    if (header === undefined) throw new Error("it is damaged");
    if (Number(version) === PROTOCOL_VERSION) return decodeMessage(bytes.subarray(header.length)) as never;
    throw new Error(
      `it is in version ${version} of Flowscope's protocol, and this copy has version ${PROTOCOL_VERSION}. Use the Flowscope that wrote it`,
    );
  },
  writePoint: (point) => JSON.stringify(point),
  readPoint: (line) => JSON.parse(line) as Point,
};
