import fs from "node:fs";
import type { Version } from "./scenarios.ts";

export interface SourceSize {
  /** Neither blank nor comment. */
  lines: number;
  /** Those that it imports when it runs, besides Flowscope. */
  packages: string[];
}

/** Counts every file that belongs to one version alone. */
export function sourceSize(version: Version): SourceSize {
  const folder = new URL("../ai-hpc-coupling/integrations/", import.meta.url);
  const text = fs
    .readdirSync(folder)
    .filter((name) => name.startsWith(version))
    .map((name) => fs.readFileSync(new URL(name, folder), "utf8"))
    .join("\n");
  const imports = text.matchAll(/^import (?!type )[^;]*?from "((?:@[\w-]+\/)?[\w-]+)[/"]/gm);
  return {
    lines: text.split("\n").filter((line) => !/^\s*($|\/\/|\/\*|\*)/.test(line)).length,
    packages: [...new Set([...imports].map(([, name = ""]) => name))]
      .filter((name) => name !== "flowscope")
      .sort(),
  };
}
