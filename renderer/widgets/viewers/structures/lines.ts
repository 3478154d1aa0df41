import { FormatError, quoted } from "../formats/format-error.ts";
import type { Frame, Vector } from "./frame.ts";

export const CUT_OFF =
  "The file ends in the middle of a frame, which is left out. It may still be being written.";

export function wordsOf(line: string): string[] {
  return line.match(/\S+/g) ?? [];
}

/** Also with Fortran's exponent, as in `1.5D-3`. NaN for what is no finite number. */
export function numberOf(word = ""): number {
  const number = Number(word || NaN) || Number(word.replace(/(?<=[\d.])d(?=[-+\d])/i, "e") || NaN);
  return Number.isFinite(number) ? number : NaN;
}

/** Reads a text line by line, and names the line in each error. */
export class Lines {
  private offset = 0;
  private count = 0;
  private last = "";
  private beforeLast = "";
  private readonly text: string;

  constructor(text: string) {
    this.text = text;
  }

  get atEnd(): boolean {
    return this.offset >= this.text.length;
  }

  /** The next line, without reading it. */
  peek(): string {
    const end = this.text.indexOf("\n", this.offset);
    return this.text.slice(this.offset, end < 0 ? undefined : end);
  }

  next(expected: string): string {
    if (this.atEnd) throw new FormatError(`The file ends after line ${this.count}, before ${expected}.`);
    this.beforeLast = this.last;
    this.last = this.peek();
    this.offset += this.last.length + 1;
    this.count++;
    return this.last;
  }

  words(expected: string): string[] {
    return wordsOf(this.next(expected));
  }

  skipBlank(): void {
    while (!this.atEnd && this.peek().trim() === "") this.next("");
  }

  /** About the line that was read last. */
  unexpected(expected: string, found = this.last): FormatError {
    return new FormatError(`Line ${this.count} should have ${expected}, but has ${quoted(found)}.`);
  }

  number(word: string | undefined, expected: string): number {
    const number = numberOf(word);
    if (Number.isNaN(number)) throw this.unexpected(expected, word);
    return number;
  }

  wholeNumber(word: string | undefined, expected: string): number {
    if (!/^\d+$/.test(word ?? "")) throw this.unexpected(expected, word);
    return Number(word);
  }

  vector(words: (string | undefined)[], from = 0, expected = "three coordinates"): Vector {
    const at = (offset: number): number => this.number(words[from + offset], expected);
    return [at(0), at(1), at(2)];
  }

  /** Reads frames to the end. A last one that a running program has not finished is left out, with a note. */
  frames(read: () => Frame, { alwaysEndsLines = false } = {}): { frames: Frame[]; notes: string[] } {
    const frames: Frame[] = [];
    const content = this.text.trimEnd().length;
    do {
      try {
        frames.push(read());
      } catch (error) {
        if (!(error instanceof FormatError) || frames.length === 0 || !this.atEnd) throw error;
        // A whole last line that is wrong is a fault of the file, and no cut.
        if (this.offset === this.text.length && error.message.startsWith("Line")) throw error;
        return { frames, notes: [CUT_OFF] };
      }
    } while (this.offset < content);
    if (this.offset <= this.text.length) return { frames, notes: [] };
    // The last line has no end, and a number that has lost digits is still a number. Aligned columns tell.
    const lack = alwaysEndsLines ? 1 : this.beforeLast.length - this.last.length;
    if (lack > 0 && frames.length > 1) return { frames: frames.slice(0, -1), notes: [CUT_OFF] };
    return {
      frames,
      notes: lack === 0 ? [] : ["The last line has no line end, so its last number may be cut short."],
    };
  }
}
