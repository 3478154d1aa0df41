// The versions that a cached result was made with. They are no part of its key, and a difference is only named.
import fs from "node:fs";
import path from "node:path";
import type { Runtime } from "../flow/events.ts";
import type { Interpreter, JournalRecord } from "../store/journal/records.ts";
import { listed } from "../system/listed.ts";
import { createWhole } from "../system/publish.ts";
import { digest } from "../values/hash.ts";

const MAX_NAMED = 10;

/** By the name of a runtime or a package. */
type Environment = Record<string, string>;

export class Versions {
  private readonly own: Record<Runtime, Environment[]> = { node: [], python: [] };
  private readonly warnings = new Map<string, string | undefined>();
  private readonly saved = new Map<Runtime, string>();

  constructor(private readonly folder: string) {}

  get knowsPython(): boolean {
    return this.own.python.length > 0;
  }

  hear(record: JournalRecord<unknown>): void {
    if (record.t === "begin" && record.provenance)
      this.own.node.push({ Node: record.provenance.versions.node ?? "", ...record.provenance.packages });
    if (record.t !== "provenance" || !record.interpreter) return;
    this.own.python.push(environmentOf(record.interpreter));
    this.warnings.clear();
    this.saved.delete("python");
  }

  /** Gives the name under which they are kept. */
  save(runtime: Runtime): string {
    const known = this.saved.get(runtime);
    if (known !== undefined) return known;
    const text = JSON.stringify(this.own[runtime]);
    const name = digest(text);
    createWhole(path.join(this.folder, name), text);
    this.saved.set(runtime, name);
    return name;
  }

  /** A run can have several interpreters, and a result's is not known among them. The nearest two are compared. */
  warning(runtime: Runtime, name: string): string | undefined {
    if (this.warnings.has(name)) return this.warnings.get(name);
    const file = path.join(this.folder, path.basename(name));
    const earlier = JSON.parse(
      (fs.existsSync(file) && fs.readFileSync(file, "utf8")) || "[]",
    ) as Environment[];
    const least = (lists: string[][]): string[] => lists.sort((a, b) => a.length - b.length)[0] ?? [];
    const changes = least(
      this.own[runtime].flatMap((after) => earlier.map((before) => differences(before, after))),
    );
    const warning = listed(changes, MAX_NAMED) || undefined;
    this.warnings.set(name, warning);
    return warning;
  }
}

function environmentOf({ version, packages }: Interpreter): Environment {
  return { Python: version, ...packages };
}

/** A package that only one of them has was not used by both. */
function differences(before: Environment, after: Environment): string[] {
  return Object.entries(before).flatMap(([name, version]) =>
    (after[name] ?? version) === version ? [] : `${name} (${version} → ${after[name]})`,
  );
}
