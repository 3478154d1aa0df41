// The keys that have got into a run's record, as when a model quotes one. No other key is ever written down.
import fs from "node:fs";
import path from "node:path";
import { outputFolder } from "../../flow/output-files.ts";
import { jsonLines } from "../../system/json-lines.ts";
import { readRange } from "../../system/read-range.ts";
import { keysIn } from "../../telemetry/secrets.ts";

export const FOUND_KEYS_FILE = "masked.jsonl";

/** Printed output does not pass through the journal's writer. As much is searched as an export carries of each file. */
const MAX_OUTPUTS = 1000;
const OUTPUT_BYTES = 256 << 10;

type Key = [name: string, value: string];

/** Looks through all that a run writes for the keys of its environment. */
export class KeyFinder {
  private sought = keysIn(process.env).map((key) => ({ key, form: JSON.stringify(key[1]).slice(1, -1) }));

  constructor(private readonly runDir: string) {}

  /** Call it before the JSON is in the journal, so that no reader comes to a key that it does not know. */
  search(json: string): void {
    const found = this.sought.filter(({ form }) => json.includes(form));
    if (found.length === 0) return;
    this.sought = this.sought.filter((one) => !found.includes(one));
    const lines = found.map(({ key }) => `\n${JSON.stringify(key)}\n`).join("");
    fs.appendFileSync(path.join(this.runDir, FOUND_KEYS_FILE), lines, { mode: 0o600 });
  }

  searchOutputs(): void {
    const folder = outputFolder(this.runDir);
    if (this.sought.length === 0 || !fs.existsSync(folder)) return;
    for (const name of fs.readdirSync(folder).sort().slice(0, MAX_OUTPUTS)) {
      const file = path.join(folder, name);
      const { size } = fs.statSync(file);
      const tail = readRange(file, Math.max(0, size - OUTPUT_BYTES), Math.min(size, OUTPUT_BYTES));
      this.search(JSON.stringify(tail.toString()));
    }
  }
}

export function readFoundKeys(runDir: string): Key[] {
  const file = path.join(runDir, FOUND_KEYS_FILE);
  if (!fs.lstatSync(file, { throwIfNoEntry: false })?.isFile()) return [];
  // A run's folder may come from anyone.
  const pairs = jsonLines(fs.readFileSync(file, "utf8")).filter(
    (line): line is Key =>
      Array.isArray(line) && line.length === 2 && line.every((part) => typeof part === "string"),
  );
  return pairs.flatMap(([name, value]) => keysIn({ [name]: value }));
}
