// The names that a cell declares, imports, and takes from elsewhere.
import type TS from "typescript";
import { ts } from "./typescript.ts";

export interface Declared {
  name: string;
  statement: TS.Statement;
  /** `type` leaves nothing behind at run time. */
  kind: "fixed" | "assignable" | "type";
}

export interface Imported {
  specifier: string;
  line: number;
  /** `exported` is `*` for the whole module. */
  names: { local: string; exported: string }[];
}

export function parseCell(source: string): TS.SourceFile {
  const options: TS.CreateSourceFileOptions = {
    languageVersion: ts.ScriptTarget.Latest,
    // Even with no import, `await` is the operator.
    setExternalModuleIndicator: (file) => Object.assign(file, { externalModuleIndicator: true }),
  };
  return ts.createSourceFile("cell.ts", source, options, true);
}

/** A cell that is only `{ a, b }` means the object, and not a block. */
export function isBareObject(source: string): boolean {
  return /^\s*\{[^]*\}\s*$/.test(source) && !syntaxErrorOf(parseCell(`(${source})`));
}

export function isModuleCell(file: TS.SourceFile): boolean {
  return file.statements.some(
    (statement) =>
      isExported(statement) || ts.isExportDeclaration(statement) || ts.isExportAssignment(statement),
  );
}

export function isExported(statement: TS.Statement): boolean {
  return hasModifier(statement, ts.SyntaxKind.ExportKeyword);
}

/** The names in its `export { … }`. */
export function listedExports(file: TS.SourceFile): string[] {
  return file.statements
    .filter(ts.isExportDeclaration)
    .flatMap(({ exportClause: list }) =>
      !list ? [] : ts.isNamedExports(list) ? list.elements.map(({ name }) => name) : list.name,
    )
    .map(({ text }) => text)
    .filter((name) => name !== "default");
}

export function lineOf(node: TS.Node): number {
  return node.getSourceFile().getLineAndCharacterOfPosition(node.getStart()).line + 1;
}

export function declaredNames(file: TS.SourceFile): Declared[] {
  return file.statements.flatMap((statement): Declared[] => {
    const ambient = hasModifier(statement, ts.SyntaxKind.DeclareKeyword);
    if (ts.isVariableStatement(statement)) {
      const { flags, declarations } = statement.declarationList;
      const kind = ambient ? "type" : flags & ts.NodeFlags.Constant ? "fixed" : "assignable";
      return declarations.flatMap(({ name }) => boundBy(name)).map((name) => ({ name, statement, kind }));
    }
    const { name } = statement as TS.DeclarationStatement;
    if (!name || !ts.isIdentifier(name)) return [];
    const erased = ambient || ts.isInterfaceDeclaration(statement) || ts.isTypeAliasDeclaration(statement);
    return [{ name: name.text, statement, kind: erased ? "type" : "fixed" }];
  });
}

/** With `types`, also what is marked as a type. */
export function importsOf(file: TS.SourceFile, types = false): Imported[] {
  return file.statements.filter(ts.isImportDeclaration).flatMap((statement) => {
    const { name, namedBindings, phaseModifier } = statement.importClause ?? {};
    if (phaseModifier === ts.SyntaxKind.TypeKeyword && !types) return [];
    const names = name ? [{ local: name.text, exported: "default" }] : [];
    if (namedBindings && ts.isNamespaceImport(namedBindings)) {
      names.push({ local: namedBindings.name.text, exported: "*" });
    } else {
      for (const { name, propertyName = name, isTypeOnly } of namedBindings?.elements ?? [])
        if (types || !isTypeOnly) names.push({ local: name.text, exported: propertyName.text });
    }
    return [
      { specifier: (statement.moduleSpecifier as TS.StringLiteral).text, line: lineOf(statement), names },
    ];
  });
}

/** Every use of a value that the cell does not declare. What it imports counts as not declared. */
export function freeReferences(file: TS.SourceFile): TS.Identifier[] {
  const checker = programOf(file).getTypeChecker();
  const found: TS.Identifier[] = [];
  const isOwn = (declaration: TS.Declaration): boolean =>
    !ts.findAncestor(
      declaration,
      (node) => ts.isImportDeclaration(node) || hasModifier(node, ts.SyntaxKind.DeclareKeyword),
    );
  const visit = (node: TS.Node): void => {
    if (isErased(node)) return;
    if (ts.isIdentifier(node) && isReference(node) && node.text !== "arguments") {
      const symbol = checker.resolveName(node.text, node, ts.SymbolFlags.Value, false);
      if (!symbol?.declarations?.some(isOwn)) found.push(node);
    }
    ts.forEachChild(node, visit);
  };
  visit(file);
  return found;
}

/**
 * Where the cell's functions use what the cell itself declares at its top level. They may be called after another cell
 * has declared the name again. A declaration's uses of its own name, as in a recursion, always mean itself.
 */
export function capturedReferences(file: TS.SourceFile): TS.Identifier[] {
  const checker = programOf(file).getTypeChecker();
  const declared = new Set(declaredNames(file).flatMap(({ name, kind }) => (kind === "type" ? [] : [name])));
  const found: TS.Identifier[] = [];
  const visit = (node: TS.Node): void => {
    if (isErased(node)) return;
    if (ts.isIdentifier(node) && declared.has(node.text) && isReference(node) && isDeferred(node)) {
      const symbol = checker.resolveName(node.text, node, ts.SymbolFlags.Value, false);
      const atTop = symbol === checker.resolveName(node.text, file, ts.SymbolFlags.Value, false);
      const outside = symbol?.declarations?.every(({ pos, end }) => node.pos < pos || end < node.end);
      if (atTop && outside) found.push(node);
    }
    ts.forEachChild(node, visit);
  };
  visit(file);
  return found;
}

/** Whether it is evaluated only when some function is called, or some class is made. */
export function isDeferred(node: TS.Node): boolean {
  return ts.findAncestor(node, (up) => ts.isFunctionLike(up) || ts.isPropertyDeclaration(up)) !== undefined;
}

export function syntaxErrorOf(file: TS.SourceFile): { message: string; line: number } | undefined {
  const [first] = programOf(file).getSyntacticDiagnostics(file);
  if (!first) return undefined;
  const message = ts.flattenDiagnosticMessageText(first.messageText, "\n");
  return { message, line: file.getLineAndCharacterOfPosition(first.start).line + 1 };
}

/** What a module cell is told when it uses a plain cell's variable. */
export function plainVariableMessage(name: string): string {
  return `"${name}" is declared in another cell without export. This cell has export, so workers load it on its own, and they would not find "${name}". Put export before the declaration of ${name} and run that cell again, or pass it in as an argument.`;
}

function programOf(file: TS.SourceFile): TS.Program {
  const options = { noLib: true, noResolve: true, types: [] };
  const host = { ...ts.createCompilerHost(options), getSourceFile: () => file, fileExists: () => false };
  return ts.createProgram([file.fileName], options, host);
}

function hasModifier(node: TS.Node, wanted: TS.SyntaxKind): boolean {
  return ts.canHaveModifiers(node) && (ts.getModifiers(node)?.some(({ kind }) => kind === wanted) ?? false);
}

function boundBy(name: TS.BindingName): string[] {
  if (ts.isIdentifier(name)) return [name.text];
  return name.elements.flatMap((element) => (ts.isOmittedExpression(element) ? [] : boundBy(element.name)));
}

function isErased(node: TS.Node): boolean {
  if (ts.isExpressionWithTypeArguments(node)) return false;
  if (ts.isHeritageClause(node)) return node.token === ts.SyntaxKind.ImplementsKeyword;
  if (ts.isExportDeclaration(node)) return node.isTypeOnly || node.moduleSpecifier !== undefined;
  return (
    ts.isTypeNode(node) ||
    ts.isImportDeclaration(node) ||
    ts.isInterfaceDeclaration(node) ||
    hasModifier(node, ts.SyntaxKind.DeclareKeyword)
  );
}

function isReference(node: TS.Identifier): boolean {
  const parent = node.parent as TS.Node & Partial<Record<"name" | "propertyName" | "label", TS.Node>>;
  if (ts.isShorthandPropertyAssignment(parent)) return true;
  if (ts.isExportSpecifier(parent)) return node === (parent.propertyName ?? parent.name);
  return node !== parent.name && node !== parent.propertyName && node !== parent.label;
}
