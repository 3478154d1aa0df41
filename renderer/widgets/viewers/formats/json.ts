import { parseTree, printParseErrorCode, type Node, type ParseError } from "jsonc-parser";
import { formatCount } from "../../../kit/format.ts";
import type { TreeNode } from "../../tree/object-tree.tsx";
import { FormatError } from "./format-error.ts";
import { lineAt } from "./text.ts";

const PREVIEW_LENGTH = 120;
const MAX_STRING = 10_000;
/** A string, or one of the words that Python writes for floats. */
const NOT_FINITE = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"|NaN|Infinity/g;
const KINDS: Partial<Record<Node["type"], string>> = { object: "record", array: "list", null: "nothing" };

export interface ParsedJson {
  tree: TreeNode;
  notes: string[];
}

/** JSON or JSON Lines. Not by `JSON.parse`, which rounds long integers, reorders keys and drops repeated ones. */
export function parseJson(text: string, isLines: boolean): ParsedJson {
  // Numbers of the same length stand in for NaN and Infinity. What is shown is cut from the text itself.
  const plain = text.replaceAll(NOT_FINITE, (word) =>
    word.startsWith('"') ? word : "1".repeat(word.length),
  );
  if (!isLines) {
    const whole = parsed(plain);
    if ("type" in whole) return { tree: treeOf("", whole, text), notes: [] };
    const firstLine = /\S.*/.exec(plain)?.[0] ?? "";
    if (!("type" in parsed(firstLine))) throw errorAt(lineAt(text, whole.offset), whole);
  }
  const [lines, sources] = [plain.split("\n"), text.split("\n")];
  const records: { node: Node; line: number }[] = [];
  const notes: string[] = [];
  for (const [line, content] of lines.entries()) {
    if (content.trim() === "") continue;
    const node = parsed(content);
    if ("type" in node) records.push({ node, line });
    else if (records.length === 0 || line < lines.length - 1) throw errorAt(line + 1, node);
    else notes.push(`Line ${line + 1} is not whole, and is left out. The file may still be being written.`);
  }
  const children = onDemand(records, ({ node, line }) =>
    treeOf(`line ${line + 1}`, node, sources[line] ?? ""),
  );
  return { tree: { key: "", kind: "list", preview: formatCount(records.length, "record"), children }, notes };
}

function parsed(text: string): Node | ParseError {
  const errors: ParseError[] = [];
  const node = parseTree(text, errors, { allowTrailingComma: true });
  return errors[0] ?? (node as Node);
}

function errorAt(line: number, { error }: ParseError): FormatError {
  const cause = printParseErrorCode(error)
    .replaceAll(/\B[A-Z]/g, " $&")
    .toLowerCase();
  return new FormatError(`Line ${line} is not valid JSON: ${cause}.`);
}

function treeOf(key: string, node: Node, text: string): TreeNode {
  const { type, offset, length, children = [] } = node;
  const kind = KINDS[type] ?? type;
  if (type === "string") {
    const string = node.value as string;
    const rest =
      string.length > MAX_STRING ? `… and ${formatCount(string.length - MAX_STRING, "more character")}` : "";
    return { key, kind, preview: `"${string.slice(0, MAX_STRING)}"${rest}` };
  }
  if (children.length === 0) return { key, kind, preview: text.slice(offset, offset + length) };
  const start = text.slice(offset, offset + Math.min(length, 8 * PREVIEW_LENGTH));
  const line = start.replaceAll(/(?<=[[{])\n\s*|\n\s*(?=[\]}])/g, "").replaceAll(/\n\s*/g, " ");
  const isCut = start.length < length || line.length > PREVIEW_LENGTH;
  return {
    key,
    kind,
    preview:
      (type === "array" ? `(${formatCount(children.length)}) ` : "") +
      line.slice(0, PREVIEW_LENGTH) +
      (isCut ? "…" : ""),
    children: onDemand(children, (child, position) => {
      const [name, value] = child.type === "property" ? (child.children ?? []) : [];
      return name && value
        ? treeOf((name.value as string) || '""', value, text)
        : treeOf(`[${position}]`, child, text);
    }),
  };
}

function onDemand<Item>(
  items: Item[],
  make: (item: Item, position: number) => TreeNode,
): TreeNode["children"] {
  return {
    length: items.length,
    slice: (from, to) => items.slice(from, to).map((item, n) => make(item, from + n)),
  };
}
