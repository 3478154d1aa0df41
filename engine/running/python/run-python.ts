import path from "node:path";
import { detectPython, resolvePython } from "../../backends/python/interpreter.ts";
import type { CodeRef } from "../../flow/events.ts";
import {
  pythonModule,
  splitPythonModule,
  type PythonChoice,
  type PythonImport,
  type PythonSetup,
} from "../../flow/python.ts";
import type { CodeSource } from "../../flow/scheduler/scheduler.ts";
import { PythonSources, sumOf } from "../../loading/python-sources.ts";
import type { Interpreter, Provenance, ProvenanceRecord } from "../../store/journal/records.ts";
import { now } from "../../system/clock.ts";

const MAX_NAMED_PACKAGES = 10;
const TASK_DECORATOR = /^@(\w+\.)?(task|command)\b/m;

export interface PythonPlan {
  /** As `--python` named it, resolved. */
  python?: string | undefined;
  /** That of the start which a resume or a fork goes on from. */
  earlierProvenance?: Provenance | null | undefined;
}

/** What a worker says of itself. */
export type ProvenanceNote = Pick<ProvenanceRecord, "sources" | "interpreter">;

/** Python in one start of a run: its interpreter, its copies of the user's files, and the record of both. */
export class RunPython {
  readonly setup: PythonSetup;
  private readonly sources: PythonSources;
  private record: ((record: ProvenanceRecord) => void) | undefined;
  /** What a campaign's own process reported as it loaded, before there was a journal. */
  private readonly early: ProvenanceNote[] = [];
  private readonly earlier: Interpreter[];
  private readonly recorded = new Map<string, string>();
  private readonly interpreters = new Set<string>();

  constructor(
    workspace: string,
    codeDir: string,
    private readonly plan: PythonPlan,
  ) {
    const detected = detectPython(workspace);
    this.setup = { ...choose(plan, detected, workspace), detected: detected.command, workspace, codeDir };
    this.sources = new PythonSources(workspace, codeDir);
    this.earlier = plan.earlierProvenance?.interpreters ?? [];
  }

  /** Adds the files that earlier starts imported, as they are now, so that this one can name those that changed. */
  beginning(provenance: Provenance): Provenance {
    const { python, earlierProvenance } = this.plan;
    const { campaign } = this.setup;
    if (python === undefined && !earlierProvenance?.python && !campaign) return provenance;
    for (const file of Object.keys(earlierProvenance?.sources ?? {}))
      if (file.endsWith(".py")) this.sources.keep(path.resolve(this.setup.workspace, file));
    const sources = { ...provenance.sources, ...this.unrecorded(this.sources.sums) };
    return {
      ...provenance,
      sources,
      python: this.choice,
      interpreters: this.earlier,
      runtime: campaign && "python",
    };
  }

  /** Called once the journal has this start's `begin`. */
  recordTo(record: (record: ProvenanceRecord) => void): void {
    this.record = record;
    for (const note of this.early.splice(0)) this.heard(note);
  }

  /** Whether any file that this start has imported is now another on the disk. */
  get outdated(): boolean {
    return [...this.recorded].some(([file, sum]) => sumOf(path.resolve(this.setup.workspace, file)) !== sum);
  }

  /** Each file that this start has kept or imported, with its SHA-256, and those that import statements name. */
  get files(): { sums: ReadonlyMap<string, string>; named: ReadonlySet<string> } {
    return { sums: this.recorded, named: this.sources.named };
  }

  /** A guess from the text of the kept files, for before any has been imported. */
  get seemsToHaveTasks(): boolean {
    return [...this.sources.named].some((file) =>
      TASK_DECORATOR.test(this.sources.keep(path.resolve(this.setup.workspace, file))?.toString() ?? ""),
    );
  }

  keepImports(module: PythonImport): void {
    this.sources.keepImports(module, this.setup.campaign?.paths);
  }

  /** Answers for Python code, and leaves the rest to `node`. Folders are named from the workspace, as files are. */
  codeSource(node: CodeSource): CodeSource {
    const { workspace } = this.setup;
    const withRoot = (module: string, as: "relative" | "resolve"): string => {
      const { root, name } = splitPythonModule(module);
      return pythonModule({ root: path[as](workspace, root), name });
    };
    return {
      locate: async (code) => (code.runtime === "python" ? this.locate(code) : node.locate(code)),
      sourceOf: (code) =>
        code.runtime === "python" ? withRoot(code.module, "relative") : node.sourceOf(code),
      moduleOf: (source, runtime) =>
        runtime === "python" ? withRoot(source, "resolve") : node.moduleOf(source, runtime),
    };
  }

  /** Every worker reports, and only what is new is recorded. */
  heard(note: ProvenanceNote): void {
    if (!this.record) return void this.early.push(note);
    const sources = this.unrecorded(note.sources);
    const interpreter = this.interpreters.has(note.interpreter?.path ?? "") ? undefined : note.interpreter;
    if (!interpreter && Object.keys(sources).length === 0) return;
    if (interpreter) this.interpreters.add(interpreter.path);
    const changed = interpreter && this.changesIn(interpreter);
    this.record({ t: "provenance", at: now(), sources, python: this.choice, interpreter, changed });
  }

  private get choice(): PythonChoice {
    return { command: this.setup.command, from: this.setup.from };
  }

  private locate({ module }: CodeRef): string {
    this.keepImports(splitPythonModule(module));
    this.heard({ sources: this.sources.sums });
    return module;
  }

  private unrecorded(sums: Record<string, string>): Record<string, string> {
    const added = Object.entries(sums).filter(([file]) => !this.recorded.has(file));
    for (const [file, sum] of added) this.recorded.set(file, sum);
    return Object.fromEntries(added);
  }

  private changesIn(after: Interpreter): string[] {
    const switched = this.plan.earlierProvenance?.python?.command !== this.setup.command;
    const same = switched ? undefined : this.earlier.find((one) => one.path === after.path);
    const before = same ?? this.earlier.at(-1);
    return before ? differences(before, after) : [];
  }
}

function choose(
  { python, earlierProvenance }: PythonPlan,
  detected: PythonChoice,
  workspace: string,
): PythonChoice & { recorded: boolean } {
  if (python !== undefined) return { command: python, from: "flag", recorded: false };
  const earlier = earlierProvenance?.python;
  // One that has never run anything may be the very reason for this resume.
  if (earlier && (earlier.from === "flag" || earlierProvenance.interpreters?.length)) {
    // The workspace may have moved.
    const command = earlier.from === "workspace" ? path.join(workspace, ".venv/bin/python") : earlier.command;
    return { command, from: earlier.from, recorded: true };
  }
  const named = process.env.FLOWSCOPE_PYTHON;
  return { ...(named ? { command: resolvePython(named), from: "variable" } : detected), recorded: false };
}

function differences(before: Interpreter, after: Interpreter): string[] {
  const change = (name: string, from: string, to: string): string[] =>
    from === to ? [] : [`${name} (${from} → ${to})`];
  const label = ({ path: file, version }: Interpreter): string =>
    before.path === after.path ? version : `${version} at ${file}`;
  // A package that has only been added changed nothing that ran before.
  const packages = Object.entries(before.packages).flatMap(([name, version]) =>
    change(name, version, after.packages[name] ?? "removed"),
  );
  const more = packages.length - MAX_NAMED_PACKAGES;
  return [
    ...change("Python", label(before), label(after)),
    ...packages.slice(0, MAX_NAMED_PACKAGES),
    ...(more > 0 ? [`${more} more packages`] : []),
  ];
}
