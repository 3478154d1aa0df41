export interface Cell {
  holds: boolean;
  measured: string;
}

export interface Row {
  number: number;
  name: string;
  flowgentic: Cell;
  direct: Cell;
  verdict: "both" | "flowgentic" | "direct" | "neither";
  /** The ids of the flowgentic version's run and of the direct one's. */
  runs: string[];
}

/** One thing measured: its name, what was found, and what is due, if anything is. */
export type Finding = [what: string, found: string | number, due?: string | number];

/** It holds when every finding is what was due, and it says what was due where one is not. */
export function cell(...findings: Finding[]): Cell {
  const wrong = ([, found, due = found]: Finding): boolean => found !== due;
  const parts = findings.map((one) => `${one[0]}: ${one[1]}${wrong(one) ? ` (due: ${one[2]})` : ""}`);
  return { holds: !findings.some(wrong), measured: parts.join("; ") };
}

export function verdictOf({ flowgentic, direct }: Pick<Row, "flowgentic" | "direct">): Row["verdict"] {
  if (flowgentic.holds) return direct.holds ? "both" : "flowgentic";
  return direct.holds ? "direct" : "neither";
}

export function markdown(rows: Row[]): string {
  const text = ({ holds, measured }: Cell): string =>
    `**${holds ? "Holds" : "Does not hold"}.** ${measured.replace(/[\\`*_[\]<>|&]/g, "\\$&").replace(/\s+/g, " ")}`;
  const table = [
    ["#", "Criterion", "flowgentic", "direct", "Verdict", "Runs"],
    Array.from({ length: 6 }, () => "---"),
    ...rows.map((row) => [
      row.number,
      row.name,
      text(row.flowgentic),
      text(row.direct),
      row.verdict,
      row.runs.join(", "),
    ]),
  ];
  const holding = (verdict: Row["verdict"]): string =>
    rows.flatMap((row) => (row.verdict === verdict ? row.name : [])).join("; ") || "none";
  return [
    "# The substitution experiment",
    "",
    `- In both versions: ${holding("both")}.`,
    `- Only through the adapter: ${holding("flowgentic")}.`,
    `- Only in the direct version: ${holding("direct")}.`,
    `- In neither: ${holding("neither")}.`,
    "",
    ...table.map((cells) => `| ${cells.join(" | ")} |`),
    "",
  ].join("\n");
}
