import { hash } from "node:crypto";
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import type TS from "typescript";
import { distDir, packageRoot } from "../../system/installation.ts";
import { CellFiles, type CellFile, type CellText } from "./cell-files.ts";
import { ts } from "./typescript.ts";

/** The code that a question is about. */
export interface Subject {
  /** Absolute. */
  file: string;
  text: string;
  cell: string | null;
  /** All of the notebook's code cells. */
  cells: CellText[];
}

/** As when the code runs: `flowscope` is this copy, and these packages are lent to a user who has none. */
const OURS = new Map([
  ["flowscope", "api"],
  ["flowscope/langgraph", "graphs/langgraph/api"],
  ["flowscope/notebook", "notebook/notebook.entry"],
]);
const LENT = /^(zod|@langchain\/[^/]+|@opentelemetry\/api(-logs)?|@observablehq\/plot)(\/|$)/;

const OPTIONS: TS.CompilerOptions = {
  target: ts.ScriptTarget.ES2023,
  lib: ["lib.es2023.d.ts", "lib.esnext.disposable.d.ts"],
  module: ts.ModuleKind.Preserve,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  moduleDetection: ts.ModuleDetectionKind.Force,
  types: [],
  strict: true,
  // Cells are for trying things out.
  noImplicitAny: false,
  allowJs: true,
  allowImportingTsExtensions: true,
  resolveJsonModule: true,
  skipLibCheck: true,
  noEmit: true,
};

const NODE_TYPES = path.join(
  path.dirname(createRequire(import.meta.url).resolve("@types/node/package.json")),
  "index.d.ts",
);

/** One language service for all open editors, so that the packages' types are read once. */
export class Project {
  readonly cellFiles = new CellFiles();
  readonly service: TS.LanguageService;
  /** What editors hold, by the name that the service knows it under. */
  private texts = new Map<string, string>();
  private readonly resolved = new Map<string, TS.ResolvedModuleWithFailedLookupLocations>();

  constructor() {
    const read = (file: string): string | undefined => this.texts.get(file) ?? ts.sys.readFile(file);
    const host: TS.LanguageServiceHost = {
      ...ts.sys,
      useCaseSensitiveFileNames: () => ts.sys.useCaseSensitiveFileNames,
      getCompilationSettings: () => OPTIONS,
      getDefaultLibFileName: (options) => ts.getDefaultLibFilePath(options),
      getScriptFileNames: () => [NODE_TYPES, ...this.texts.keys()],
      getScriptVersion: (file) => this.versionOf(file),
      getScriptSnapshot(file) {
        const text = read(file);
        return text === undefined ? undefined : ts.ScriptSnapshot.fromString(text);
      },
      readFile: read,
      fileExists: (file) => this.texts.has(file) || ts.sys.fileExists(file),
      resolveModuleNameLiterals: (literals, importer) =>
        literals.map(({ text }) => this.resolve(text, importer, host)),
    };
    this.service = ts.createLanguageService(host);
  }

  /** Makes the subject the present one, and gives the name that the service knows it under. */
  focus({ file, text, cell, cells }: Subject): CellFile & { name: string } {
    const nameOf = (id: string | null): string =>
      (id === null ? file : `${file}.cell-${id}.ts`).replaceAll(path.sep, "/");
    const known = cells.some(({ id }) => id === cell) ? cells : [...cells, { id: cell ?? "", source: text }];
    const current = known.map((other) => (other.id === cell ? { id: other.id, source: text } : other));
    const files: Map<string | null, CellFile> =
      cell === null
        ? new Map([[null, { prefix: "", source: text, unreachable: new Set() }]])
        : this.cellFiles.of(current, (id) => `./${path.basename(nameOf(id))}`);
    this.texts = new Map([...files].map(([id, { prefix, source }]) => [nameOf(id), prefix + source]));
    return { name: nameOf(cell), ...(files.get(cell) as CellFile) };
  }

  private versionOf(file: string): string {
    const text = this.texts.get(file);
    if (text !== undefined) return hash("sha1", text);
    return file.includes("/node_modules/")
      ? ""
      : String(fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs);
  }

  private resolve(
    specifier: string,
    importer: string,
    host: TS.ModuleResolutionHost,
  ): TS.ResolvedModuleWithFailedLookupLocations {
    const key = `${path.dirname(importer)} ${specifier}`;
    const known = this.resolved.get(key);
    if (known) return known;
    const from = (place: string): TS.ResolvedModuleWithFailedLookupLocations =>
      ts.resolveModuleName(ourTypes(specifier) ?? specifier, place, OPTIONS, host);
    const own = from(importer);
    const found = !own.resolvedModule && LENT.test(specifier) ? from(path.join(distDir, "index.ts")) : own;
    // What the user's own files import may yet be installed or written.
    if (found.resolvedModule?.isExternalLibraryImport || importer.includes("/node_modules/"))
      this.resolved.set(key, found);
    return found;
  }
}

/** `npm start` builds no types, and has the source. */
function ourTypes(specifier: string): string | undefined {
  const entry = OURS.get(specifier);
  if (entry === undefined) return undefined;
  const built = path.join(distDir, "types", entry);
  return `${fs.existsSync(`${built}.d.ts`) ? built : path.join(packageRoot, "engine", entry)}.js`;
}
