// Writes the reference pages from the shipped types and the command line's own definitions.
import path from "node:path";
import { format } from "oxfmt";
import ts from "typescript";
import style from "../.oxfmtrc.json" with { type: "json" };
import manifest from "../package.json" with { type: "json" };
import { RESUME_FLAGS, RUN_FLAGS } from "../engine/cli/later-flags.ts";
import { createProgram } from "../engine/cli/program.ts";
import { ROOT } from "./workspace.ts";

const TYPES = path.join(ROOT, "dist", "types");
const MADE = "`npm run references` writes this page from the source.";

const formatted = async (parts: string[]) =>
  (await format("page.md", parts.join("\n\n"), { printWidth: style.printWidth })).code;

export function cliReference() {
  const cell = (text: string) => text.replaceAll("|", "\\|");
  const { commands } = createProgram();
  const rowsOf = (command: (typeof commands)[number]) =>
    command
      .createHelp()
      .visibleOptions(command)
      .filter(({ long }) => long !== "--workspace" && long !== "--help")
      .map(({ flags, description, argChoices = [] }) => {
        const unnamed = argChoices.filter((choice) => !`${flags} ${description}`.includes(choice));
        if (unnamed.length > 0) throw new Error(`The help of ${flags} leaves out ${unnamed.join(", ")}.`);
        return `| \`${cell(flags)}\` | ${cell(description)} |`;
      });
  const table = (rows: string[]) =>
    rows.length > 0 ? [["| Option | |", "| --- | --- |", ...rows].join("\n")] : [];
  const starting = commands.filter((command) => ["run", "resume", "fork", "send"].includes(command.name()));
  const shared = starting.map(rowsOf).reduce((kept, rows) => kept.filter((row) => rows.includes(row)));
  const sections = commands.flatMap((command) => {
    const starts = starting.includes(command);
    const more = starts ? " It also takes [the shared options](#options-of-run-resume-fork-and-send)." : "";
    return [
      `## ${command.name()}`,
      `\`flowscope ${command.name()} ${command.usage()}\`: ${command.description()}.${more}`,
      ...table(rowsOf(command).filter((row) => !starts || !shared.includes(row))),
    ];
  });
  const yielding = new Intl.ListFormat("en-GB", { type: "disjunction" }).format(
    [...new Set([...RUN_FLAGS, ...RESUME_FLAGS])].map((name) => `\`--${name}\``),
  );
  return formatted([
    "# Command line",
    `Every command takes \`--workspace DIR\`, by default the current folder, and \`--help\`. A run is named by its id, a unique prefix of it, or \`last\`. Results go to stdout and progress to stderr. ${MADE}`,
    `A campaign's settings are flags too. If one has the name of ${yielding}, the flag is the setting's, and the option is \`--flowscope-NAME\`. For a setting with the name of any other option, use \`--set\`.`,
    "| Exit code | |\n| --- | --- |\n| 0 | Success, or a run that waits for an answer or at a limit |\n| 1 | A run that did not succeed, or a difference |\n| 2 | A wrong call or bad input |\n| 130, 143 | Ctrl-C, SIGTERM or SIGHUP |",
    "## Options of run, resume, fork and send",
    ...table(shared),
    ...sections,
  ]);
}

function shippedTypes() {
  const entries = Object.entries(manifest.exports).flatMap(([name, target]) =>
    typeof target === "string"
      ? []
      : [{ name: path.posix.join("flowscope", name), file: path.join(ROOT, target.types) }],
  );
  const options = { module: ts.ModuleKind.Preserve, allowImportingTsExtensions: true, types: [] };
  const program = ts.createProgram(
    entries.map(({ file }) => file),
    options,
  );
  const checker = program.getTypeChecker();
  const modules = entries.map(({ name, file }) => ({
    name,
    symbols: checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file))),
  }));
  return { checker, modules };
}

export function exportedNames() {
  const { modules } = shippedTypes();
  return Object.fromEntries(modules.map(({ name, symbols }) => [name, symbols.map((symbol) => symbol.name)]));
}

export function apiReference() {
  const { checker, modules } = shippedTypes();
  const target = (symbol: ts.Symbol) =>
    symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
  const ours = (symbol: ts.Symbol) =>
    (symbol.declarations ?? []).filter(
      (node) => node.parent && ts.isSourceFile(node.parent) && node.parent.fileName.startsWith(TYPES),
    );

  const exported = modules.map(({ name, symbols }) => ({ name, symbols: symbols.map(target) }));
  const shown = new Set(exported.flatMap(({ symbols }) => symbols));
  const count = shown.size;
  const mention = (node: ts.Node) => {
    const symbol = ts.isIdentifier(node) && checker.getSymbolAtLocation(node);
    if (symbol && ours(target(symbol)).length > 0) shown.add(target(symbol));
    node.forEachChild(mention);
  };
  for (const symbol of shown) ours(symbol).forEach(mention);

  const text = (symbol: ts.Symbol) =>
    ours(symbol)
      .map((node) =>
        node
          .getFullText()
          .trim()
          .replace(/^(export )?(declare )?| *(#private|private .*);\n/gm, ""),
      )
      .join("\n");
  const block = (symbols: ts.Symbol[]) => `\`\`\`ts\n${symbols.map(text).join("\n\n")}\n\`\`\``;
  return formatted([
    "# API",
    `These are the declarations that ship with the package. ${MADE}`,
    ...exported.flatMap(({ name, symbols }) => [`## \`${name}\``, block(symbols)]),
    "## Types that these mention",
    "They cannot be imported by name.",
    block([...shown].slice(count)),
  ]);
}
