// Keeps known keys out of what is shown or exported. The record keeps them, since a replay needs its values exact.
import { isUtf8 } from "node:buffer";

/** A preview may cut a key short. With less than this, what is left is a prefix that many keys share. */
const MIN_PART = 8;
const INLINE_BYTES = /(?<="\$":"base64","text":")[^"]+/g;

/** Replaces each key with the name of its variable, as in `[OPENAI_API_KEY]`. */
export class Mask {
  /** By each form in which a key may stand, the longest first. `length` is the key's own. */
  private forms = new Map<string, { label: string; length: number }>();

  get isEmpty(): boolean {
    return this.forms.size === 0;
  }

  add(keys: Iterable<readonly [name: string, value: string]>): this {
    const escaped = (text: string): string => JSON.stringify(text).slice(1, -1);
    for (const [name, value] of keys) {
      if (this.forms.has(value)) continue;
      const key = { label: `[${name.replace(/\W/g, "_")}]`, length: value.length };
      const forms = [value, escaped(value), escaped(escaped(value))].map((form) => [form, key] as const);
      this.forms = new Map([...this.forms, ...forms].sort(([a], [b]) => b.length - a.length));
    }
    return this;
  }

  text(text: string): string {
    let masked = text;
    for (const [form, { label }] of this.forms) {
      if (!masked.includes(form.slice(0, MIN_PART))) continue;
      masked = masked
        .replaceAll(form, label)
        .split("…")
        .map((part, index, { length }) => (index < length - 1 ? withoutStart(part, form, label) : part))
        .join("…");
    }
    return masked;
  }

  /** A copy of plain data, with every string masked, and every name of a field. */
  within<T>(value: T): T {
    if (this.isEmpty) return value;
    const json = JSON.stringify(value) as string | undefined;
    const masked = json && this.text(json);
    return masked === json ? value : (JSON.parse(masked as string) as T);
  }

  /** The first name in plain data that stands where a key may have been. */
  labelIn(value: unknown): string | undefined {
    const json = JSON.stringify(value);
    return [...this.forms.values()].find(({ label }) => json.includes(label))?.label;
  }

  /** For a file that a user or a program wrote. In any but text, offsets must hold. */
  file(bytes: Buffer): Buffer {
    if (!this.isIn(bytes)) return bytes;
    return isUtf8(bytes) ? Buffer.from(this.text(bytes.toString())) : this.binary(bytes);
  }

  /** For a journal or a stored value. Each string keeps its length, since patches count characters. */
  record(bytes: Buffer): Buffer {
    if (this.isEmpty) return bytes;
    if (!isUtf8(bytes)) return this.binary(bytes);
    const whole = bytes.toString();
    let text = whole.replace(INLINE_BYTES, (base64) => {
      const inline = Buffer.from(base64, "base64");
      return this.isIn(inline) ? this.binary(inline).toString("base64") : base64;
    });
    for (const [form, { label, length }] of this.forms) text = text.replaceAll(form, padded(label, length));
    return text === whole ? bytes : Buffer.from(text);
  }

  private isIn(bytes: Buffer): boolean {
    return [...this.forms.keys()].some((form) => bytes.includes(form));
  }

  private binary(bytes: Buffer): Buffer {
    if (!this.isIn(bytes)) return bytes;
    const masked = Buffer.from(bytes);
    for (const [form, { label }] of this.forms)
      for (let at = masked.indexOf(form); at !== -1; at = masked.indexOf(form, at + 1))
        masked.write(padded(label, Buffer.byteLength(form)), at);
    return masked;
  }
}

function withoutStart(text: string, key: string, label: string): string {
  for (let length = Math.min(key.length, text.length); length >= MIN_PART; length--)
    if (text.endsWith(key.slice(0, length))) return text.slice(0, -length) + label;
  return text;
}

function padded(label: string, length: number): string {
  return label.length > length ? `${label.slice(0, length - 1)}]` : label.padEnd(length, "*");
}
