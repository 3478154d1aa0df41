import { stripVTControlCharacters } from "node:util";
import { Mask } from "../telemetry/masking.ts";

/** A command that shows runs adds their keys. */
export const outputMask = new Mask();

export const EXIT = { success: 0, failure: 1, badInput: 2, interrupt: 130, terminated: 143 } as const;

/** Names and errors come from runs, and must not be able to steer the terminal. */
export function plain(text: string): string {
  const masked = outputMask.text(text);
  // oxlint-disable-next-line no-control-regex
  return stripVTControlCharacters(masked).replace(/[\u0000-\u0008\u000b-\u001f\u007f-\u009f]/g, "\ufffd");
}

/** A result, on stdout. */
export function print(text: string): void {
  process.stdout.write(`${plain(text)}\n`);
}

/** `exact` is for what programs take a run's result from. */
export function printJson(value: unknown, { exact = false } = {}): void {
  const json = JSON.stringify(exact ? value : outputMask.within(value));
  const escape = (char: string): string => `\\u00${char.charCodeAt(0).toString(16)}`;
  process.stdout.write(`${json.replace(/[\u007f-\u009f]/g, escape)}\n`);
}

/** A file gets every character, and a terminal only those that cannot steer it. */
export function printCsv(text: string): void {
  process.stdout.write(process.stdout.isTTY ? plain(text.replaceAll("\r\n", "\n")) : outputMask.text(text));
}

/** Progress and complaints, on stderr. */
export function say(text: string): void {
  process.stderr.write(`${plain(text)}\n`);
}

export function table(rows: string[][]): string {
  const cells = rows.map((row) => row.map((cell) => plain(cell).replace(/\s/g, " ")));
  const widths = (cells[0] ?? []).map((_, column) =>
    cells.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0),
  );
  return cells
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join("  ")
        .trimEnd(),
    )
    .join("\n");
}

export function duration(ms: number): string {
  if (ms < 1000) return `${ms.toFixed(0)} ms`;
  if (ms < 120_000) return `${(ms / 1000).toFixed(1)} s`;
  return ms < 7_200_000 ? `${(ms / 60_000).toFixed(1)} min` : `${(ms / 3_600_000).toFixed(1)} h`;
}
