import fs from "node:fs";
import path from "node:path";
import { MAX_OUTPUT } from "../../flow/output-files.ts";
import { readRange } from "../../system/read-range.ts";

const MAX_HEAD_BYTES = 64 * 1024;
const MAX_END_BYTES = 192 * 1024;
const MAX_TAIL_BYTES = 2000;

/** The file that one of a program's streams goes to, without passing through us. */
export class ProgramLog {
  readonly descriptor: number;
  /** What the command's own function printed comes before it, and is not the program's. */
  private readonly start: number;

  constructor(private readonly file: string) {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    this.descriptor = fs.openSync(file, "a");
    this.start = fs.fstatSync(this.descriptor).size;
  }

  get overflowing(): boolean {
    return (fs.statSync(this.file, { throwIfNoEntry: false })?.size ?? 0) > MAX_OUTPUT.bytes;
  }

  text(): string {
    const { size } = fs.statSync(this.file);
    const cut = size - this.start - MAX_HEAD_BYTES - MAX_END_BYTES;
    if (cut <= 0) return this.read(this.start, size);
    const notice = `\n[${cut} bytes were cut here. The whole output is in ${this.file}]\n`;
    return (
      this.read(this.start, this.start + MAX_HEAD_BYTES) + notice + this.read(size - MAX_END_BYTES, size)
    );
  }

  tail(): string {
    const { size } = fs.statSync(this.file);
    const from = Math.max(this.start, size - MAX_TAIL_BYTES);
    return ((from > this.start ? "…" : "") + this.read(from, size)).trimEnd();
  }

  private read(from: number, to: number): string {
    return readRange(this.file, from, to - from).toString();
  }
}
