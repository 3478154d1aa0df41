// The public API of `flowscope/notebook`.
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { DISPLAY, IMAGE_TYPES } from "./document/formats.ts";
import { screen } from "./outputs/screen.ts";

/** Something to show as a cell's value, or with `display`. */
export type RichOutput = object;

/** Shows each value under the running cell, as if it were the cell's own. Outside a notebook it prints them. */
export function display(...values: unknown[]): void {
  for (const value of values) screen.show(value);
}

/** Markdown, with `$maths$`. */
export function markdown(text: string): RichOutput {
  return rich("text/markdown", text, text);
}

/** Scripts, forms and frames are taken out when it is shown. */
export function html(markup: string): RichOutput {
  return rich("text/html", markup, "[HTML]");
}

/** A picture from a file, or from its bytes with their `format`. */
export function image(
  source: string | URL | Uint8Array | { path: string },
  format?: "png" | "jpeg" | "gif" | "webp" | "svg",
): RichOutput {
  const place = source instanceof URL ? fileURLToPath(source) : source;
  const content = typeof place === "string" || place instanceof Uint8Array ? place : place.path;
  const ending = format ?? (typeof content === "string" ? path.extname(content).slice(1).toLowerCase() : "");
  const type = IMAGE_TYPES[ending];
  if (!type) {
    throw new TypeError(
      'image() cannot tell the format. Name it, as in image(source, "png"): png, jpeg, gif, webp or svg.',
    );
  }
  const bytes = typeof content === "string" ? fs.readFileSync(content) : Buffer.from(content);
  return rich(type, bytes.toString(ending === "svg" ? "utf8" : "base64"), "[an image]");
}

function rich(type: string, content: string, text: string): RichOutput {
  return { [DISPLAY]: () => ({ [type]: content, "text/plain": text }) };
}
