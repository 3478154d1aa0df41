import path from "node:path";
import ts from "typescript";

/**
 * `layers` gives each layer's folder the others that it may import, types included. A file belongs to the layer with
 * the longest path. Inside a layer any folder may import any other, but no folders anywhere may form a circle.
 */
export function layerProblems(sources, layers) {
  const layerOf = (file) =>
    Object.keys(layers)
      .filter((folder) => file.startsWith(`${folder}/`))
      .sort((a, b) => b.length - a.length)[0];
  const problems = [];
  /** By folder, the folders that it imports, each with one example. */
  const imports = new Map();
  for (const { file, text } of sources) {
    const [folder, layer] = [path.posix.dirname(file), layerOf(file)];
    if (!imports.has(folder)) imports.set(folder, new Map());
    for (const { fileName } of ts.preProcessFile(text).importedFiles) {
      if (!fileName.startsWith(".")) continue;
      const target = path.posix.join(folder, fileName);
      const allowed = [layer, ...(layers[layer] ?? [])];
      if (!allowed.includes(layerOf(target)) && !allowed.includes(target))
        problems.push(`${file} imports ${target}, which layers.json does not allow to ${layer ?? folder}.`);
      if (path.posix.dirname(target) !== folder)
        imports.get(folder).set(path.posix.dirname(target), `${file} imports ${target}`);
    }
  }
  return [...problems, ...circles(imports)];
}

function circles(imports) {
  const found = [];
  const visited = new Set();
  const visit = (folder, trail) => {
    const at = trail.findIndex((step) => step.folder === folder);
    if (at !== -1)
      found.push(
        ["These imports form a circle of folders:", ...trail.slice(at).map(({ example }) => example)].join(
          "\n  ",
        ),
      );
    if (visited.has(folder)) return;
    visited.add(folder);
    for (const [next, example] of imports.get(folder) ?? []) visit(next, [...trail, { folder, example }]);
  };
  for (const folder of imports.keys()) visit(folder, []);
  return found;
}
