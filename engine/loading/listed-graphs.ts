// The window names a graph as `FILE#NAME`, wherever it names a campaign by its file.
import fs from "node:fs";
import path from "node:path";
import { readGraphProject } from "./graph-project.ts";

export function isProjectFile(file: string): boolean {
  return path.basename(file) === "langgraph.json";
}

/** One entry for each graph of a project. One that cannot be read stays listed, and says why when it is loaded. */
export function listedAs(workspace: string, file: string): string[] {
  if (!isProjectFile(file)) return [file];
  try {
    return [...readGraphProject(path.join(workspace, file)).graphs.keys()].map((name) => `${file}#${name}`);
  } catch {
    return [file];
  }
}

export function splitListed(workspace: string, listed: string): { file: string; name: string | undefined } {
  const [, file, name] = /^(.*?\.\w+)#(.+)$/s.exec(listed) ?? [];
  if (file === undefined || fs.existsSync(path.resolve(workspace, listed)))
    return { file: listed, name: undefined };
  return { file, name };
}
