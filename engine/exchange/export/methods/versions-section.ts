import { groupBy } from "../../../system/group-by.ts";
import type { Provenance } from "../../../store/journal/records.ts";
import type { RunData } from "../../../store/projection/rows.ts";
import { counted } from "../../../system/counted.ts";
import { code, list, table } from "./markdown.ts";

const MAX_PROGRAMS = 50;
const MAX_ARGV = 400;

export function versionsSection({ tables }: RunData): string[] {
  const described = tables
    .all("starts")
    .map(({ provenance }, index) => ({ number: index + 1, facts: factsOf(provenance) }));
  const groups = [...groupBy(described, ({ facts }) => String(facts)).values()];
  const parts = groups.flatMap((group) => [
    ...(groups.length > 1 ? [`### Start ${group.map(({ number }) => number).join(", ")}`] : []),
    list(group[0].facts),
  ]);
  return ["## Versions", ...parts];
}

export function commandsSection({ tables }: RunData): string[] {
  const attempts = tables
    .all("work")
    .filter(({ command }) => command)
    .flatMap(({ name, uid, history }) => history.map(({ program }) => ({ name, uid, program })));
  if (attempts.length === 0) return [];
  const groups = [
    ...groupBy(attempts, ({ name, program }) =>
      JSON.stringify([name, program?.executable, program?.target]),
    ).values(),
  ];
  const rows = groups.slice(0, MAX_PROGRAMS).map((group) => {
    const [{ name, uid, program }] = group;
    if (!program) return [code(name), counted(group.length), "not recorded", "not recorded", ""];
    const { argv, executable, target } = program;
    const file =
      executable === null ? "not found" : code(executable) + (target ? `, which is ${code(target)}` : "");
    const words = JSON.stringify(argv);
    const first = code(words.length > MAX_ARGV ? `${words.slice(0, MAX_ARGV)}…` : words);
    const distinct = new Set(group.map((attempt) => JSON.stringify(attempt.program?.argv))).size;
    return [code(name), counted(group.length), file, `${first} (${uid})`, counted(distinct)];
  });
  const more = groups.length - rows.length;
  return [
    "## Commands",
    table(["Command", "Attempts", "Executable", "First `argv`", "Distinct `argv`"], rows),
    `${more > 0 ? `And ${counted(more)} more. ` : ""}Each task's details have its own \`argv\`. The programs' versions and the environment are not recorded.`,
  ];
}

function factsOf(provenance: Provenance | null): string[] {
  if (!provenance) return ["None were recorded."];
  const { host, versions, packages = {}, interpreters = [] } = provenance;
  const named = (some: Record<string, string>): string =>
    Object.entries(some)
      .map(([name, version]) => code(`${name} ${version}`))
      .join(", ");
  return [
    `${named(versions)}, on the host ${code(host)}`,
    ...(Object.keys(packages).length > 0
      ? [`The npm packages that the code imports: ${named(packages)}`]
      : []),
    ...interpreters.map(
      (one) =>
        `Python ${code(one.version)} at ${code(one.path)}, with these installed: ${named(one.packages) || "none"}`,
    ),
  ];
}
