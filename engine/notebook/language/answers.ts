// What the language service tells an editor. Places are offsets into the editor's text.

export interface CodeProblem {
  from: number;
  to: number;
  severity: "error" | "warning";
  message: string;
}

export interface CodeCompletion {
  label: string;
  /** In TypeScript's words, such as `method`. */
  kind: string;
  /** Lower comes first. */
  rank: number;
  /** Where the text that it replaces begins, if that is not the word at the cursor. */
  from?: number;
}

export interface CodeExplanation {
  from: number;
  to: number;
  signature: string;
  documentation: string;
}
