import { expect, test } from "vitest";
import { workspace } from "../../test/workspace.ts";
import { pythonTarget } from "./python-target.ts";

test.each([
  ["a package under src", "./src/lab/graph.py", { "src/lab/graph.py": "" }, "src", "lab.graph"],
  ["a module under src", "./src/graph.py", { "src/graph.py": "" }, "src", "graph"],
  ["a module's name", "lab.graph", { "src/lab/graph.py": "" }, "src", "lab.graph"],
  ["a package", "./lab/graph.py", { "lab/graph.py": "", "lab/__init__.py": "" }, "", "lab.graph"],
  ["a folder of scripts", "./lab/graph.py", { "lab/graph.py": "import tools" }, "lab", "graph"],
  ["a relative import", "./a/b/graph.py", { "a/b/graph.py": "from .tools import x" }, "", "a.b.graph"],
])("a project's graph is imported as Python would: %s", (_what, source, files, root, name) => {
  const project = JSON.stringify({ dependencies: ["."], graphs: { one: `${source}:graph` } });
  const folder = workspace({ ...files, "langgraph.json": project });
  const { module } = pythonTarget(folder.path("langgraph.json"), undefined)!;
  expect(module).toEqual({ root: folder.path(root), name });
});
