// All that a cached command's program is given, as digests: its spec, its folder, and the workspace's files that those
// name. Paths are written so that they are the same in every run.
import { hash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { withImports } from "../../flow/python-imports.ts";
import { isInside } from "../../system/confine.ts";
import { FileValue } from "../../values/file.ts";
import { measureFile } from "../../values/measure-file.ts";
import type { CommandSpec } from "./command.ts";

/** A larger file is data, and is not searched for the names of others. */
const MAX_SEARCHED_BYTES = 1 << 20;
const MAX_FILES = 10_000;
/** What tools keep beside the user's files. */
const NOT_THE_USERS = /^(\..*|node_modules|__pycache__)$/;
const END_OF_PATH = /[\s"'`:;,()<>|&=\]}]|$/g;
const ABSOLUTE_PATH = /(?<![\w./<])\/[\w.-]+\/[^\s\0"'`:;,()<>|&=]{1,300}/g;
const MAX_OTHER_PATHS = 200;
const PATTERN = /[*?[{$%]/;
const RELATIVE_IMPORT = /(?:from|import|require)\s*\(?\s*["'](\.\.?\/[^"']+)["']/g;

export interface InputsNote {
  t: "inputs";
  /** By what each is, in words. */
  digests: Record<string, string>;
  executable: string | null;
  /** Why they cannot be vouched for. */
  problem?: string | undefined;
}

export class ProgramInputs {
  readonly digests: Record<string, string> = {};
  private readonly workspace: string;
  /** The workspace's files and folders that have been met. */
  private readonly named = new Set<string>();
  private readonly states = new Map<string, string>();

  /** Before the spec's `files` are written, so that the folder has only what the command's function has put there. */
  constructor(
    spec: CommandSpec,
    executable: string | null,
    private readonly dir: string,
    private readonly runDir: string,
  ) {
    this.workspace = path.resolve(runDir, "../../..");
    const words = spec.argv.map((word) => (word instanceof FileValue ? word.path : String(word)));
    this.addTexts("argv", words);
    this.addTexts(
      "env",
      Object.entries(spec.env ?? {})
        .sort(([a], [b]) => (a < b ? -1 : 1))
        .flatMap(([name, value]) => [name, String(value)]),
    );
    this.addTexts("outputs", [...(spec.outputs ?? [])]);
    this.addContent("stdin", spec.stdin ?? "");
    for (const [name, content] of Object.entries(spec.files ?? {})) this.addContent(`input ${name}`, content);
    for (const file of filesUnder(dir, () => true))
      this.addContent(`input ${path.relative(dir, file)} in the folder`, new FileValue(file));
    for (const word of words) if (word.startsWith("../")) this.addNamed(path.resolve(dir, word));
    if (executable !== null) this.addNamed(executable);
  }

  /** A workspace file that has changed since it was read, if any has. */
  get changed(): string | undefined {
    const [file] = [...this.states].find(([name, state]) => stateOf(name) !== state) ?? [];
    return file && path.relative(this.workspace, file);
  }

  private addTexts(label: string, texts: string[]): void {
    texts.forEach((text) => this.search(text));
    this.digests[label] = hash("sha256", JSON.stringify(texts.map((text) => this.portable(text))));
  }

  private addContent(label: string, content: string | Uint8Array | FileValue): void {
    if (!(content instanceof FileValue)) {
      const bytes = Buffer.from(content);
      const text = bytes.toString();
      if (Buffer.from(text).equals(bytes)) return this.addTexts(label, [text]);
      this.digests[label] = hash("sha256", bytes);
      return;
    }
    for (const file of filesUnder(content.path, () => true)) {
      const name = path.join(label, path.relative(content.path, file));
      if (fs.statSync(file).size <= MAX_SEARCHED_BYTES) this.addContent(name, fs.readFileSync(file));
      else this.digests[name] = measureFile(file).hash;
    }
  }

  private portable(text: string): string {
    return text
      .replaceAll(this.dir, "\0folder")
      .replaceAll(this.runDir, "\0run")
      .replaceAll(this.workspace, "\0workspace");
  }

  /** A path may hold spaces, so each place where it could end is tried, and the longest that exists is taken. */
  private search(text: string): void {
    for (const rest of text.split(this.workspace).slice(1)) {
      const line = rest.slice(0, 1000).split(/[\n\0]/)[0] ?? "";
      const ends = [...line.matchAll(END_OF_PATH)].map(({ index }) => this.workspace + line.slice(0, index));
      this.addMentioned(ends.findLast((file) => fs.existsSync(file)) ?? (ends[0] as string));
    }
    // The workspace can have other names, through links.
    for (const file of [...new Set(text.match(ABSOLUTE_PATH))].slice(0, MAX_OTHER_PATHS)) {
      const folder = path.dirname(`${file.split(PATTERN)[0]}x`);
      const real = !isInside(this.workspace, folder) && fs.existsSync(folder) && fs.realpathSync(folder);
      if (real) this.addMentioned(path.join(real, file.slice(folder.length)));
    }
  }

  /** What is no file's name may be a glob, hold a variable or be a stem, and stands for all that starts as it does. */
  private addMentioned(file: string): void {
    this.addNamed(path.resolve(file));
    if (fs.existsSync(file)) return;
    const start = file.split(PATTERN)[0] as string;
    const folder = path.dirname(`${start}x`);
    if (!isInside(this.workspace, folder) || !fs.statSync(folder, { throwIfNoEntry: false })?.isDirectory())
      return;
    for (const name of fs.readdirSync(folder)) {
      const entry = path.join(folder, name);
      if (entry.startsWith(start) && !NOT_THE_USERS.test(name)) this.addNamed(entry);
    }
  }

  private addNamed(named: string): void {
    const relative = path.relative(this.workspace, named);
    const own = isInside(this.dir, named) || /(^|\/)(\.flowscope|\.venv|node_modules)(\/|$)/.test(relative);
    if (own || !isInside(this.workspace, named) || this.named.has(named)) return;
    this.named.add(named);
    if (!fs.existsSync(named)) this.states.set(named, stateOf(named));
    for (const file of filesUnder(named, (name) => !NOT_THE_USERS.test(name))) this.addFile(file);
  }

  private addFile(file: string): void {
    if (this.states.has(file)) return;
    if (this.states.size === MAX_FILES)
      throw new RangeError(
        `it names folders of the workspace with over ${MAX_FILES.toLocaleString("en-US")} files`,
      );
    this.states.set(file, stateOf(file));
    const { size, hash: sum } = measureFile(file);
    this.digests[`file ${path.relative(this.workspace, file)}`] = sum;
    if (size > MAX_SEARCHED_BYTES) return;
    const text = fs.readFileSync(file, "utf8");
    this.search(text);
    for (const imported of importsOf(file, text, this.workspace)) this.addNamed(imported);
  }
}

/** What a script imports from beside it. */
function importsOf(file: string, text: string, workspace: string): Iterable<string> {
  const folder = path.dirname(file);
  if (file.endsWith(".py") || /^#!.*python/.test(text))
    return withImports([file], [folder, workspace], (one) =>
      one === file ? text : fs.readFileSync(one, "utf8"),
    );
  if (!/\.[cm]?[jt]s$/.test(file)) return [];
  const stems = [...text.matchAll(RELATIVE_IMPORT)].map(([, name = ""]) => path.resolve(folder, name));
  return stems.flatMap((stem) =>
    [stem, stem.replace(/js$/, "ts"), `${stem}.ts`, `${stem}.js`, `${stem}.json`].filter((one) =>
      fs.existsSync(one),
    ),
  );
}

function* filesUnder(
  start: string,
  wanted: (name: string) => boolean,
  above: string[] = [],
): Generator<string> {
  const found = fs.statSync(start, { throwIfNoEntry: false });
  if (found?.isFile()) yield start;
  if (!found?.isDirectory()) return;
  // Links can form a circle.
  const real = fs.realpathSync(start);
  if (above.includes(real)) return;
  for (const name of fs.readdirSync(start).filter(wanted))
    yield* filesUnder(path.join(start, name), wanted, [...above, real]);
}

function stateOf(file: string): string {
  const found = fs.statSync(file, { throwIfNoEntry: false });
  return found ? `${found.size} ${found.mtimeMs}` : "absent";
}
