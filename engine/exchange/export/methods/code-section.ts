import type { SourceState } from "../../../store/journal/records.ts";
import type { RunData, StartRow } from "../../../store/projection/rows.ts";
import { counted } from "../../../system/counted.ts";
import { code, codeBlock, table } from "./markdown.ts";

const STATES: Record<SourceState, string> = {
  committed: "as committed",
  modified: "modified",
  untracked: "untracked",
  ignored: "ignored by git, so not in the diff",
  outside: "outside the repository, so not in the diff",
};

/** A result that a resume took from the record was made by the code of its own start, so each is given. */
export function codeSection(data: RunData): string[] {
  const starts = data.tables.all("starts");
  const described = starts.map((start) => codeOf(data, start));
  const [first = []] = described;
  if (new Set(described.map(String)).size === 1) return ["## Code", ...first];
  const parts = described.flatMap((blocks, index) => {
    const same = described.findIndex((other) => String(other) === String(blocks));
    return [`### Start ${index + 1}`, ...(same === index ? blocks : [`As in start ${same + 1}.`])];
  });
  return [
    "## Code",
    "Work that a start took from the record was done by the code of an earlier one.",
    ...parts,
  ];
}

function codeOf({ values }: RunData, { provenance, diffs }: StartRow): string[] {
  if (!provenance) return ["No code was recorded."];
  const { gitCommit, sources } = provenance;
  const states = new Map(diffs.flatMap(({ files }) => Object.entries(files)));
  const omitted = new Map(diffs.flatMap((diff) => Object.entries(diff.omitted)));
  const files = [...new Set([...Object.keys(sources), ...states.keys()])].sort();
  const commit = gitCommit ? `Git commit ${code(gitCommit)}` : "No git commit was found, so there is no diff";
  if (files.length === 0) return [`${commit}. No source file was recorded, as for a plain script.`];
  const sumOf = (file: string): string => (sources[file] ? code(sources[file]) : "not recorded");
  if (!gitCommit) {
    const rows = files.map((file) => [code(file), sumOf(file)]);
    return [
      `${commit}. The run's folder keeps a copy of the workspace's files among these.`,
      table(["File", "SHA-256"], rows),
    ];
  }
  const stateOf = (file: string): string => {
    const [state, reason] = [states.get(file), omitted.get(file)];
    if (state === undefined) return "not compared";
    return reason === undefined ? STATES[state] : `${STATES[state]}, and not in the diff: ${reason}`;
  };
  const differing = [...states.values()].filter((state) => state !== "committed").length;
  const unknown = files.length - states.size;
  const verdict = [
    differing > 0 && `${counted(differing, "file")} not as committed`,
    unknown > 0 && `${counted(unknown, "file")} not compared with it`,
  ].filter(Boolean);
  const diff = diffs.map(({ value }) => values.get(value) as string).join("");
  const masked = /\[(hidden|\w*(KEY|TOKEN|SECRET|PASSWORD)\w*)\]/i.test(diff);
  return [
    `${commit}, with ${verdict.length > 0 ? verdict.join(" and ") : "every file that ran as committed"}.`,
    table(
      ["File", "Against the commit", "SHA-256"],
      files.map((file) => [code(file), stateOf(file), sumOf(file)]),
    ),
    ...(diff === ""
      ? []
      : [
          `The uncommitted diff, for \`git apply\` at the repository's root.${masked ? " A word in square brackets may stand for a secret." : ""}`,
          codeBlock(diff, "diff"),
        ]),
  ];
}
