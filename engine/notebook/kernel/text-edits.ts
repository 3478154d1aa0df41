import type TS from "typescript";
import { ts } from "../language/typescript.ts";

/** Changes to a cell's text that keep every line where it was. */
export class TextEdits {
  private readonly edits: { from: number; to: number; text: string; closing: boolean }[] = [];

  constructor(private readonly file: TS.SourceFile) {}

  replace(node: TS.Node, text: string): void {
    const breaks = node.getText().replace(/[^\n]/g, "");
    this.edits.push({ from: node.getStart(), to: node.end, text: text + breaks, closing: false });
  }

  /** Wrap a node before any that is inside it. */
  wrap(node: TS.Node, before: string, after: string): void {
    const start = node.getStart();
    this.edits.push({ from: start, to: start, text: before, closing: false });
    this.edits.unshift({ from: node.end, to: node.end, text: after, closing: true });
  }

  /** Binds the value of the cell's last statement, if it is an expression that is worth showing. */
  captureValue(before: string): void {
    const last = this.file.statements.at(-1);
    if (!last || !ts.isExpressionStatement(last)) return;
    const { expression } = last;
    const assigns =
      ts.isBinaryExpression(expression) && expression.operatorToken.kind === ts.SyntaxKind.EqualsToken;
    if (!assigns) this.wrap(expression, `;${before} (`, ")");
  }

  toString(): string {
    const sorted = this.edits.toSorted(
      (a, b) => a.from - b.from || Number(b.closing) - Number(a.closing) || a.to - b.to,
    );
    let done = 0;
    const pieces = sorted.map(({ from, to, text }) => {
      const piece = this.file.text.slice(done, from) + text;
      done = to;
      return piece;
    });
    return pieces.join("") + this.file.text.slice(done);
  }
}
