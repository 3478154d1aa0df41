/**
 * The files of runs from before the protocol had a number, which are in V8's own format. Their jobs may wait in a
 * queue for days, and then start the upgraded entry point. Such a job answers in kind, since the process that submitted
 * it may still be running.
 *
 * V8 reads its older formats, but writes only its latest: 16 in Electron, which Node does not read. So these answers
 * are written here, always in format 15.
 */
import v8 from "node:v8";
import type { JobResult } from "../../../flow/backend.ts";
import type { Encoded } from "../../../values/encoded.ts";
import type { Contents, FileFormat, Order, Report } from "./attempt-contents.ts";

const VERSION_TAG = 0xff;
const FORMAT = 15;
const LINE_MARK = "flowscope:";

type LegacyOrder = Omit<Order, "position"> & { seat: { batch: string; index: number } };
type LegacyReport = Report & { result: JobResult & { hopeless?: boolean } };

export const isLegacyFile = (bytes: Buffer): boolean => bytes[0] === VERSION_TAG;
export const isLegacyLine = (line: string): boolean => line.startsWith(LINE_MARK);

export const LEGACY_FORMAT: FileFormat = {
  write(_kind, content) {
    if (!("result" in content)) return serialize(content);
    const { fatal, ...result } = content.result;
    return serialize({ ...content, result: { ...result, hopeless: fatal } });
  },
  read: (kind, bytes) => upgrade(kind, deserialize(bytes)) as never,
  writePoint: ({ name, value, step }) => LINE_MARK + serialize([name, value, step]).toString("base64"),
  readPoint(line) {
    const bytes = Buffer.from(line.slice(LINE_MARK.length), "base64");
    const [name, value, step] = deserialize(bytes) as [string, Encoded, number | undefined];
    return { name, value, step };
  },
};

function upgrade(kind: keyof Contents, content: unknown): unknown {
  if (kind === "start" || kind === "program") return content;
  if (kind === "order") {
    const { seat, job, ...order } = content as LegacyOrder;
    const code = job.code && { ...job.code, runtime: "node" };
    return { ...order, job: { ...job, code }, position: { submission: seat.batch, index: seat.index } };
  }
  const report = content as LegacyReport;
  const { hopeless, ...result } = report.result;
  return { ...report, result: { ...result, fatal: hopeless } };
}

function deserialize(bytes: Buffer): unknown {
  try {
    return v8.deserialize(bytes);
  } catch (cause) {
    const format = bytes[1] ?? 0;
    if (format <= FORMAT) throw new Error("it is damaged", { cause });
    throw new Error(
      `an earlier Flowscope wrote it in V8's format ${format}, as its desktop app did, and Node ${process.versions.node} does not read that. Resume the run from the desktop app`,
      { cause },
    );
  }
}

function serialize(root: unknown): Buffer {
  const pieces: Uint8Array[] = [Uint8Array.of(VERSION_TAG, FORMAT)];
  const put = (tag: string, ...counts: number[]): void => {
    pieces.push(Buffer.from(tag, "latin1"), ...counts.map(varint));
  };
  const visit = (node: unknown): void => {
    if (node === undefined) return put("_");
    if (node === null) return put("0");
    if (typeof node === "boolean") return put(node ? "T" : "F");
    if (typeof node === "number") {
      put("N");
      pieces.push(new Uint8Array(Float64Array.of(node).buffer));
    } else if (typeof node === "string") {
      put("c", node.length * 2);
      pieces.push(Buffer.from(node, "utf16le"));
    } else if (node instanceof Uint8Array) {
      // A buffer, and then a view of bytes on it: its offset, length and flags.
      put("B", node.length);
      pieces.push(node);
      put("VB", 0, node.length, 0);
    } else if (Array.isArray(node)) {
      put("A", node.length);
      for (const item of node) visit(item);
      put("$", 0, node.length);
    } else {
      const entries = Object.entries(node);
      put("o");
      for (const entry of entries) entry.forEach(visit);
      put("{", entries.length);
    }
  };
  visit(root);
  return Buffer.concat(pieces);
}

function varint(count: number): Uint8Array {
  const bytes: number[] = [];
  let rest = count;
  for (; rest > 0x7f; rest >>>= 7) bytes.push((rest & 0x7f) | 0x80);
  return Uint8Array.from([...bytes, rest]);
}
