import fs from "node:fs";
import path from "node:path";
import { chooseGraph, readGraphProject } from "./graph-project.ts";
import { isProjectFile, splitListed } from "./listed-graphs.ts";
import { pythonTarget } from "./python-target.ts";

/**
 * The file in which a listed campaign or graph is written, from the workspace. None of its code is run. For a graph
 * whose source is not in the workspace, it is the project's own file, which says where that should be.
 */
export function sourceOfListed(workspace: string, listed: string): string {
  const { file, name } = splitListed(workspace, listed);
  if (!isProjectFile(file)) return file;
  const found = candidates(path.resolve(workspace, file), name)
    .filter((one) => fs.statSync(one, { throwIfNoEntry: false })?.isFile())
    .map((one) => path.relative(workspace, one).split(path.sep).join("/"));
  return found.find((one) => !one.startsWith("../")) ?? file;
}

function candidates(project: string, name: string | undefined): string[] {
  try {
    const { file } = chooseGraph(project, readGraphProject(project), name);
    const python = pythonTarget(project, name);
    if (!python)
      return [file, file.replace(/js(x?)$/, "ts$1"), ...[".ts", ".js", "/index.ts"].map((end) => file + end)];
    const stems = python.paths.map((root) => path.join(root, ...python.module.name.split(".")));
    return [file, ...stems.flatMap((stem) => [`${stem}.py`, path.join(stem, "__init__.py")])];
  } catch {
    return [];
  }
}
