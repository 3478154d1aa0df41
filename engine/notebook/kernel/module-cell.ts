// A cell with `export` becomes a file, which workers load, and which a run can be resumed from when the cell is gone.
import { hash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import type TS from "typescript";
import { cellsDir } from "../../loading/code-source.ts";
import { makePrivateFolder } from "../../store/runs/workspace.ts";
import { publish } from "../../system/publish.ts";
import { ts } from "../language/typescript.ts";
import type { Binding } from "./bindings.ts";
import { TextEdits } from "./text-edits.ts";

/** The export that holds the value of the cell's last line. */
export const VALUE = "__value";
/** From a kept file to the notebook's folder. */
const UP = "../../../";

/** The cell as it must read in its file, where paths start from another folder. */
export function moduleText(file: TS.SourceFile, notebook: string): string {
  const edits = new TextEdits(file);
  const url = `new URL(${JSON.stringify(UP + encodeURIComponent(path.basename(notebook)))}, import.meta.url)`;
  const pathOf = (href: string): string =>
    `process.getBuiltinModule("path").resolve(import.meta.dirname, ${JSON.stringify(href)})`;
  const meta: Record<string, string> = {
    "import.meta.url": `${url}.href`,
    "import.meta.dirname": pathOf(UP),
    "import.meta.filename": pathOf(UP + path.basename(notebook)),
  };
  edits.captureValue(`export const ${VALUE} =`);
  const visit = (node: TS.Node): void => {
    const replacement =
      ts.isPropertyAccessExpression(node) && ts.isMetaProperty(node.expression) && meta[node.getText()];
    if (replacement) return edits.replace(node, replacement);
    if (ts.isStringLiteralLike(node) && isSpecifier(node))
      edits.replace(node, JSON.stringify(fromKept(node.text)));
    ts.forEachChild(node, visit);
  };
  visit(file);
  return edits.toString();
}

/** The line by which a module cell gets a name from another cell. */
export function importLine(name: string, origin: Extract<Binding["origin"], { specifier: string }>): string {
  const what =
    origin.exported === "*"
      ? `* as ${name}`
      : `{ ${origin.exported === name ? name : `${JSON.stringify(origin.exported)} as ${name}`} }`;
  const from = origin.kind === "export" ? `./${path.basename(origin.specifier)}` : fromKept(origin.specifier);
  return `import ${what} from ${JSON.stringify(from)};`;
}

/** Never overwrites, since a run may need the file as it is. `taken` are those that this process has loaded. */
export function keepModule(notebook: string, text: string, taken: { has(file: string): boolean }): string {
  const folder = cellsDir(notebook);
  makePrivateFolder(path.dirname(notebook), folder);
  for (let copy = 0; ; copy++) {
    const file = path.join(folder, `cell-${hash("sha256", `${copy} ${text}`).slice(0, 12)}.ts`);
    if (!fs.existsSync(file)) publish(file, text);
    if (!taken.has(file) && fs.readFileSync(file, "utf8") === text) return file;
  }
}

function fromKept(specifier: string): string {
  return /^\.\.?(\/|$)/.test(specifier) ? path.posix.join(UP, specifier) : specifier;
}

function isSpecifier({ parent }: TS.Node): boolean {
  if (ts.isCallExpression(parent)) return parent.expression.kind === ts.SyntaxKind.ImportKeyword;
  return ts.isImportDeclaration(parent) || ts.isExportDeclaration(parent);
}
