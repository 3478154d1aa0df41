import { isBuiltin } from "node:module";
import path from "node:path";
import { fileURLToPath } from "node:url";
import type { BuildContext, PluginBuild } from "esbuild";
import { distDir, entryPath } from "../system/installation.ts";
import { esbuild } from "./esbuild.ts";

const OURS: Record<string, string> = {
  flowscope: "api",
  "flowscope/langgraph": "langgraph",
  "flowscope/notebook": "notebook",
  "@observablehq/plot": "plot",
};
/** Users need not install these: ours serve when they have none. */
const PROVIDED = /^(zod|@langchain\/[^/]+|@opentelemetry\/api(-logs)?)(\/|$)/;

/** Finds what an import names, as Node would, and also as TypeScript would: `./x.js` may mean `x.ts`. */
export class Resolver {
  private opened: Promise<{ context: BuildContext; resolve: PluginBuild["resolve"] }> | undefined;

  /** An absolute path; null for what Node finds by itself; undefined for what is not there. */
  async resolve(specifier: string, importer: string): Promise<string | null | undefined> {
    if (isBuiltin(specifier) || specifier.startsWith("data:")) return null;
    if (Object.hasOwn(OURS, specifier)) return entryPath(OURS[specifier] ?? "");
    const name = specifier.startsWith("file:") ? fileURLToPath(specifier) : specifier;
    const found = await this.from(name, path.dirname(importer));
    return found ?? (PROVIDED.test(specifier) ? this.from(specifier, distDir) : undefined);
  }

  /** Ends esbuild's own process, which would otherwise idle for as long as the run. */
  async close(): Promise<void> {
    const { opened } = this;
    this.opened = undefined;
    await (await opened)?.context.dispose();
    await esbuild().stop();
  }

  private async from(specifier: string, resolveDir: string): Promise<string | undefined> {
    this.opened ??= open();
    const { resolve } = await this.opened;
    return (await resolve(specifier, { kind: "import-statement", resolveDir })).path || undefined;
  }
}

async function open(): NonNullable<Resolver["opened"]> {
  let resolve!: PluginBuild["resolve"];
  const context = await esbuild().context({
    platform: "node",
    bundle: true,
    write: false,
    logLevel: "silent",
    // Node's own choices, so that a package is the same copy whether a user's file or another package imports it.
    conditions: ["module-sync"],
    mainFields: ["main"],
    plugins: [
      {
        name: "resolver",
        setup(build) {
          resolve = build.resolve.bind(build);
        },
      },
    ],
  });
  return { context, resolve };
}
