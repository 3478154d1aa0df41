// A cell with no `export` runs as the body of a function. Its declarations stay as written, so it can be run again.
import { SourceMap } from "node:module";
import vm from "node:vm";
import type TS from "typescript";
import { declaredNames, lineOf } from "../language/cell-names.ts";
import { ts } from "../language/typescript.ts";
import { TextEdits } from "./text-edits.ts";

/** What the compiled code calls. */
export interface CellRuntime {
  scope: object;
  /** The cell's own variables as its functions see them, until another cell declares the name. */
  capture(accessors: object): object;
  /** 1 when an interrupt has come, and 2 once it has been thrown. */
  flag: Int32Array;
  halt(): never;
  wait(value: unknown, line: number): unknown;
  keep(name: string, get: () => unknown, set?: (value: unknown) => void): void;
  load(specifier: unknown): Promise<unknown>;
  meta: object;
}

export interface CompiledCell {
  run(runtime: CellRuntime): Promise<unknown>;
  /** The cell's own line for a place in the compiled code. */
  lineAt: (line: number, column: number) => number;
}

export const SCOPE = "__scope";
export const OWN = "__own";
/**
 * A recursion has no loop to stop in. It is thrown only once, so that a `finally` can still call functions. There is
 * no flag where a function's text has been sent to a worker.
 */
const CHECK_CALL = "typeof __flag === 'object' && __flag[0] === 1 && __halt()";
const PARAMETERS = `{ scope: ${SCOPE}, capture: __capture, flag: __flag, halt: __halt, wait: __wait, keep: __keep, load: __load, meta: __meta }`;

/** `shared` are the uses of names that live in the notebook's scope, and `captured` those of the cell's own in functions. */
export function compilePlainCell(
  file: TS.SourceFile,
  shared: TS.Identifier[],
  captured: TS.Identifier[],
  filename: string,
): CompiledCell {
  const accessors = [...new Set(captured.map(({ text }) => text))].map(
    (name) => `get ${name}() { return ${name}; }, set ${name}(__new) { ${name} = __new; }`,
  );
  const own = `const ${OWN} = __capture({ ${accessors.join(", ")} });`;
  const { outputText, sourceMapText = "" } = ts.transpileModule(
    `"use strict";(async function (${PARAMETERS}) {${own}${instrument(file, shared, captured)}\n})`,
    { compilerOptions: { target: ts.ScriptTarget.ES2023, sourceMap: true, module: ts.ModuleKind.Preserve } },
  );
  const map = new SourceMap(JSON.parse(sourceMapText) as SourceMap["payload"]);
  const code = outputText.replace(/^\/\/# sourceMappingURL=.*$/m, "");
  return {
    run: (runtime) => (vm.runInThisContext(code, { filename }) as CompiledCell["run"])(runtime),
    lineAt: (line, column) =>
      ((map.findEntry(line - 1, column - 1) as { originalLine?: number }).originalLine ?? 0) + 1,
  };
}

function instrument(file: TS.SourceFile, shared: TS.Identifier[], captured: TS.Identifier[]): string {
  const edits = new TextEdits(file);
  for (const { name, statement, kind } of declaredNames(file)) {
    const setter = kind === "assignable" ? `, (__new) => { ${name} = __new; }` : "";
    // After each statement, so that a cell that fails halfway keeps what it has computed.
    if (kind !== "type") edits.wrap(statement, "", `;__keep("${name}", () => ${name}${setter});`);
  }
  edits.captureValue("return");
  const visit = (node: TS.Node): void => {
    if (ts.isImportDeclaration(node)) return edits.replace(node, ";");
    if (ts.isMetaProperty(node) && node.keywordToken === ts.SyntaxKind.ImportKeyword)
      edits.replace(node, "__meta");
    if (node.kind === ts.SyntaxKind.ImportKeyword && ts.isCallExpression(node.parent))
      edits.replace(node, "__load");
    if (ts.isAwaitExpression(node)) edits.wrap(node.expression, " __wait(", `, ${lineOf(node)})`);
    if (ts.isIterationStatement(node, false)) {
      const check =
        ts.isForOfStatement(node) && node.awaitModifier ? `await __wait(0, ${lineOf(node)});` : "";
      edits.wrap(node.statement, `{ if (__flag[0]) __halt(); ${check}`, "}");
    }
    if (ts.isFunctionLike(node) && "body" in node && node.body && !ts.isConstructorDeclaration(node)) {
      const first = ts.isBlock(node.body) ? node.body.statements[0] : undefined;
      if (first) edits.wrap(first, `${CHECK_CALL};`, "");
      else if (!ts.isBlock(node.body)) edits.wrap(node.body, `(${CHECK_CALL}, `, ")");
    }
    ts.forEachChild(node, visit);
  };
  visit(file);
  const reachThrough = (holder: string, use: TS.Identifier): void => {
    const key =
      ts.isShorthandPropertyAssignment(use.parent) && use.parent.name === use ? `${use.text}: ` : "";
    edits.replace(use, `${key}${holder}.${use.text}`);
  };
  for (const use of shared) reachThrough(SCOPE, use);
  for (const use of captured) reachThrough(OWN, use);
  return edits.toString();
}
