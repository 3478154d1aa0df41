import { hash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { init, parse } from "es-module-lexer";
import type { Loader, TransformFailure } from "esbuild";
import { codePath, sourceCopy } from "../system/code-copies.ts";
import { InputError } from "../system/input-error.ts";
import { entryPath } from "../system/installation.ts";
import { userJson } from "../system/user-text.ts";
import { MODULE_BINDINGS, SOURCE_BINDING } from "../values/classes.ts";
import { publish } from "../system/publish.ts";
import { esbuild } from "./esbuild.ts";
import { Resolver } from "./resolver.ts";

const LOADERS: Record<string, Loader> = {
  ".ts": "ts",
  ".mts": "ts",
  ".tsx": "tsx",
  ".js": "js",
  ".mjs": "js",
  ".jsx": "jsx",
  ".json": "json",
};

const PACKAGE_FOLDER = /^.*[\\/]node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/;

/** One for all compilers: they share esbuild's process, and each ends it when its turn is over. */
let queue: Promise<unknown> = Promise.resolve();

/** Compiles users' files one by one into a run's folder, so that every worker of the run gets the same code. */
export class Compiler {
  /** The SHA-256 of each file's text, by path. */
  readonly sources = new Map<string, string>();
  /** Whether any of them imports something that makes spans. */
  traces = false;
  /** The folders of all the packages that they import. */
  readonly packages = new Set<string>();
  private readonly resolver = new Resolver();
  private readonly seen = new Set<string>();

  constructor(private readonly outDir: string) {}

  /** Compiles the file and all that it imports, and gives the URL to import. */
  compile(file: string): Promise<string> {
    return this.inTurn(() => this.visit(file));
  }

  compileImport(specifier: string, importer: string): Promise<string> {
    return this.inTurn(async () => (await this.target(specifier, importer)) ?? specifier);
  }

  /** The file that a path means, as an import of it would: `x.js` may be `x.ts`. */
  locate(file: string): Promise<string | undefined> {
    return this.inTurn(async () => (await this.resolver.resolve(file, file)) ?? undefined);
  }

  /** Node's messages name compiled files, which the user has never seen. */
  explain(message: string): string {
    return [...this.seen].reduce((text, file) => text.replaceAll(this.urlOf(file), file), message);
  }

  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    const done = queue.then(work).finally(() => this.resolver.close());
    queue = done.catch(() => {});
    return done;
  }

  private async visit(file: string): Promise<string> {
    const url = this.urlOf(file);
    if (this.seen.has(file) || fs.existsSync(new URL(url))) return url;
    this.seen.add(file);
    const text = fs.readFileSync(file, "utf8");
    this.sources.set(file, hash("sha256", text));
    const code = await this.rewrite(await this.transform(file, text, url), file, text);
    publish(sourceCopy(this.outDir, file), text);
    publish(codePath(this.outDir, file, ".mjs"), code);
    return url;
  }

  private async transform(file: string, text: string, url: string): Promise<string> {
    const quoted = (value: string): string => JSON.stringify(value);
    const banner = [
      `const ${SOURCE_BINDING} = ${quoted(file)};`,
      `(globalThis[Symbol.for(${quoted(MODULE_BINDINGS)})] ??= new Map()).set(${quoted(url)}, (__name) => eval(__name));`,
      `const __load = (name) => import(${quoted(pathToFileURL(entryPath("compiler")).href)})`,
      `.then((loader) => loader.importFrom(String(name), ${SOURCE_BINDING}, ${quoted(this.outDir)}));`,
    ].join("");
    try {
      const { code } = await esbuild().transform(text.replace(/^\uFEFF?#!/, "//"), {
        loader: LOADERS[path.extname(file)] ?? "ts",
        format: "esm",
        target: `node${process.versions.node}`,
        sourcefile: pathToFileURL(file).href,
        sourcemap: "inline",
        sourcesContent: false,
        banner,
        define: {
          "import.meta.url": quoted(pathToFileURL(file).href),
          "import.meta.filename": quoted(file),
          "import.meta.dirname": quoted(path.dirname(file)),
          // A TypeScript project that is built as CommonJS has these.
          __filename: quoted(file),
          __dirname: quoted(path.dirname(file)),
        },
      });
      return code;
    } catch (error) {
      const [first] = (error as TransformFailure).errors ?? [];
      if (!first) throw error;
      const { line = 1, column = 0, lineText = "" } = first.location ?? {};
      throw new InputError(
        `${file}:${line}:${column + 1}: ${first.text}\n  ${lineText.trim().slice(0, 160)}`,
      );
    }
  }

  /** Points each import at the compiled file or the package that it means. */
  private async rewrite(code: string, file: string, original: string): Promise<string> {
    await init();
    const bannerEnd = code.indexOf("\n");
    const edits = parse(code)[0].map(async (found): Promise<[number, number, string] | undefined> => {
      if (found.type === "import-meta" || found.importStart < bannerEnd) return undefined;
      const { specifier, importStart, importEnd } = found;
      if (found.type === "dynamic") {
        // Six letters, as "import" has, so that the source map still fits.
        const target = specifier === undefined ? undefined : await this.target(specifier, file);
        if (target === undefined) return [importStart, importStart + 6, "__load"];
        return [importStart, importEnd, `import(${JSON.stringify(target)})`];
      }
      const target = await this.target(found.specifier, file);
      if (target === undefined) throw notFound(found.specifier, file, original);
      this.traces ||=
        found.specifier === "flowscope" && /\baccept\b|\*/.test(code.slice(importStart, importEnd));
      // A compiled JSON file is a module, so its `with { type: "json" }` must go.
      return [found.start - 1, importEnd, JSON.stringify(target)];
    });
    // All are waited for, so that none is still writing when an error is reported.
    await Promise.allSettled(edits);
    return (await Promise.all(edits)).reduceRight(
      (text, edit) => (edit ? text.slice(0, edit[0]) + edit[2] + text.slice(edit[1]) : text),
      code,
    );
  }

  private async target(specifier: string, importer: string): Promise<string | undefined> {
    const file = await this.resolver.resolve(specifier, importer);
    if (file === null) return specifier;
    if (file === undefined) return undefined;
    if (/^@langchain\/langgraph(\/|$)/.test(specifier)) checkLangGraphVersion(file, importer);
    this.traces ||= specifier.startsWith("@opentelemetry/");
    const [folder] = PACKAGE_FOLDER.exec(file) ?? [];
    if (folder !== undefined && !/^flowscope(\/|$)/.test(specifier)) this.packages.add(folder);
    const own = /^(\.|\/|#|file:)/.test(specifier);
    return needsCompiling(file, own) ? this.visit(file) : pathToFileURL(file).href;
  }

  private urlOf(file: string): string {
    return pathToFileURL(codePath(this.outDir, file, ".mjs")).href;
  }
}

/** Packages' JavaScript and CommonJS files are left to Node. */
function needsCompiling(file: string, own: boolean): boolean {
  const ending = path.extname(file);
  if (!/^\.m?js$/.test(ending)) return ending in LOADERS;
  if (!own || file.includes(`${path.sep}node_modules${path.sep}`)) return false;
  return ending === ".mjs" || /^\s*(import|export)\b/m.test(fs.readFileSync(file, "utf8"));
}

function checkLangGraphVersion(entry: string, importer: string): void {
  const [folder] = /^.*[\\/]@langchain[\\/]langgraph(?=[\\/])/.exec(entry) ?? [];
  if (folder === undefined) return;
  const manifest = path.join(folder, "package.json");
  const { version } = userJson(fs.readFileSync(manifest), manifest) as { version?: string };
  if (version?.startsWith("1.")) return;
  throw new InputError(
    `${importer} uses @langchain/langgraph ${version}, and Flowscope runs version 1.x. Install that with: npm install @langchain/langgraph@1 @langchain/core@1`,
  );
}

function notFound(specifier: string, file: string, text: string): InputError {
  const line =
    text.split("\n").findIndex((row) => row.includes(`"${specifier}"`) || row.includes(`'${specifier}'`)) + 1;
  const name = /^(@[^/]+\/)?[^/]+/.exec(specifier)?.[0];
  const fix = /^[./]/.test(specifier)
    ? "Check the path."
    : `Install it beside the file with: npm install ${name}`;
  return new InputError(`${file}:${line}: "${specifier}" cannot be found. ${fix}`);
}

const compilers = new Map<string, Compiler>();

export function compilerFor(outDir: string): Compiler {
  const compiler = compilers.get(outDir) ?? new Compiler(outDir);
  compilers.set(outDir, compiler);
  return compiler;
}

/** What compiled code calls for an `import()` whose argument is known only as it runs. */
export async function importFrom(specifier: string, importer: string, outDir: string): Promise<unknown> {
  return import(await compilerFor(outDir).compileImport(specifier, importer));
}
