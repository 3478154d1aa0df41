import { FormatError, quoted } from "../formats/format-error.ts";
import { lineAt } from "../formats/text.ts";

/** A data block's values by tag, in lower case and with `_` for mmCIF's dot. A tag outside a loop has one. */
export type CifBlock = Map<string, string[]>;

/** A text field, a comment, a quoted value, or a bare word. */
const TOKEN = /^;([^]*?)\n;|#.*|'(.*?)'(?!\S)|"(.*?)"(?!\S)|\S+/gm;

export function cifBlocks(text: string): CifBlock[] {
  const blocks: CifBlock[] = [];
  /** The columns that take the next values, in turn. */
  let target = { columns: [] as string[][], filled: 0, isLoop: false, offset: 0 };
  const begin = (isLoop: boolean, offset: number): void => {
    if (target.filled % target.columns.length > 0)
      throw new FormatError(`The last row of the loop at line ${lineAt(text, target.offset)} is not whole.`);
    target = { columns: [], filled: 0, isLoop, offset };
  };
  for (const match of text.matchAll(TOKEN)) {
    const literal = match[1] ?? match[2] ?? match[3];
    const word = literal === undefined ? match[0].toLowerCase() : "";
    if (word.startsWith("#")) continue;
    if (word.startsWith("data_") || word === "loop_") {
      begin(word === "loop_", match.index);
      if (word !== "loop_") blocks.push(new Map());
    } else if (word.startsWith("_")) {
      if (!target.isLoop || target.filled > 0) begin(false, match.index);
      if (blocks.length === 0) blocks.push(new Map());
      const column: string[] = [];
      blocks.at(-1)?.set(word.replace(".", "_"), column);
      target.columns.push(column);
    } else {
      const column = target.columns[target.filled++ % target.columns.length];
      if (!column)
        throw new FormatError(
          `Line ${lineAt(text, match.index)} should have a CIF tag, but has ${quoted(match[0])}.`,
        );
      column.push(literal ?? match[0]);
    }
  }
  begin(false, text.length);
  return blocks;
}
