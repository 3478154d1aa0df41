// The rules that the linter lacks: the layers of layers.json, no folders in a circle, and no assignment in an expression.
import fs from "node:fs";
import path from "node:path";
import { assignmentProblems } from "./rules/assignments.mjs";
import { layerProblems } from "./rules/layers.mjs";
import { sourceFiles } from "./sources.mjs";
import { root } from "./steps.mjs";

const layers = JSON.parse(fs.readFileSync(path.join(root, "layers.json"), "utf8"));
const sources = sourceFiles();
const problems = [...layerProblems(sources, layers), ...sources.flatMap(assignmentProblems)];
for (const problem of problems) console.error(problem);
process.exitCode = problems.length > 0 ? 1 : 0;
