// To the type checker each cell is a module that imports what it mentions from the cells that declare it.
// So a name can be declared again with another type, and each cell sees the nearest declaration above it.
import {
  declaredNames,
  importsOf,
  isBareObject,
  isExported,
  isModuleCell,
  listedExports,
  parseCell,
  type Declared,
} from "./cell-names.ts";

export interface CellText {
  id: string;
  source: string;
}

export interface CellFile {
  /** What goes before the cell's own text. */
  prefix: string;
  source: string;
  /** The variables of plain cells that this module cell mentions, and cannot have. */
  unreachable: Set<string>;
}

type Offer = Declared["kind"] | "import";

interface Outline {
  isModule: boolean;
  isObject: boolean;
  offers: Map<string, Offer>;
  /** Those of the offers that it has no `export` for. */
  unexported: string[];
  own: Set<string>;
  words: Set<string>;
}

export class CellFiles {
  private outlines = new Map<string, Outline>();

  /** `specifierOf` gives the import path of a cell's file. */
  of(cells: CellText[], specifierOf: (id: string) => string): Map<string, CellFile> {
    const known = this.outlines;
    this.outlines = new Map(cells.map(({ source }) => [source, known.get(source) ?? outline(source)]));
    const entries = cells.map((cell) => ({ ...cell, ...(this.outlines.get(cell.source) as Outline) }));
    const providers = new Map<string, (typeof entries)[number]>();
    // A function may use what is declared further down, so the first declaration serves the cells above it.
    for (const entry of entries.toReversed())
      for (const name of entry.offers.keys()) providers.set(name, entry);
    const files = new Map<string, CellFile>();
    for (const entry of entries) {
      const unreachable = new Set<string>();
      const lines = [...entry.words].flatMap((name) => {
        const provider = providers.get(name);
        const offer = provider?.offers.get(name);
        if (!provider || entry.own.has(name)) return [];
        const from = JSON.stringify(specifierOf(provider.id));
        if (entry.isModule && !provider.isModule && offer !== "import" && offer !== "type")
          unreachable.add(name);
        return offer === "assignable" && !provider.isModule
          ? `declare let ${name}: typeof import(${from}).${name};`
          : `import { ${name} } from ${from};`;
      });
      const prefix = `${lines.join("")}export { ${entry.unexported.join(", ")} };\n`;
      const [open, close] = entry.isObject ? ["(", ")"] : ["", ""];
      files.set(entry.id, { prefix: prefix + open, source: entry.source + close, unreachable });
      for (const name of entry.offers.keys()) providers.set(name, entry);
    }
    return files;
  }

  /** Every name that a cell of the last notebook offers. */
  names(): Map<string, Offer> {
    return new Map([...this.outlines.values()].flatMap(({ offers }) => [...offers]));
  }
}

function outline(source: string): Outline {
  const file = parseCell(source);
  const isModule = isModuleCell(file);
  const words = new Set(source.match(/[\p{ID_Start}$_][\p{ID_Continue}$]*/gu));
  const imported = importsOf(file, true).flatMap(({ names }) => names.map(({ local }) => local));
  const declared = declaredNames(file).filter(({ name }) => words.has(name));
  const exported = new Set([
    ...declared.filter(({ statement }) => isExported(statement)).map(({ name }) => name),
    ...listedExports(file),
  ]);
  const offers = new Map<string, Offer>([
    ...[...exported].map((name) => [name, "fixed"] as const),
    ...imported.filter((name) => words.has(name)).map((name) => [name, "import"] as const),
    ...declared
      .filter(({ name }) => !isModule || exported.has(name))
      .map(({ name, kind }) => [name, kind] as const),
  ]);
  const unexported = [...offers.keys()].filter((name) => !exported.has(name));
  return {
    isModule,
    isObject: isBareObject(source),
    offers,
    unexported,
    own: new Set([...imported, ...declared.map(({ name }) => name)]),
    words,
  };
}
