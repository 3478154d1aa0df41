// Users' programs depend on all that is listed here. Add to it, and never take from it.
import * as flowscope from "flowscope";
import * as langgraph from "flowscope/langgraph";
import * as notebook from "flowscope/notebook";
import { expect, test } from "vitest";
import { createProgram } from "../engine/cli/program.ts";
import { exportedNames } from "./references.ts";

const words = (text: string) => text.split(/\s+/).filter(Boolean).sort();

const EXPORTS = {
  flowscope: {
    module: flowscope,
    values: `accept Agent block campaign command file Flow inline launch listRuns loop metric NotAccepted openRun processes
      pythonAgent pythonTask Rejected slurm startRun task taskContext TaskFailed threads`,
    types: `AcceptOptions Attempt Backend Campaign CommandResult CommandSpec ComponentRow Decision FileValue
      Future Handle Run RunSpan RunSummary SlurmOptions Task TaskOptions`,
  },
  "flowscope/langgraph": {
    module: langgraph,
    values: "asNode asTool handoffTool runGraph",
    types: "ToolOptions",
  },
  "flowscope/notebook": { module: notebook, values: "display html image markdown", types: "RichOutput" },
};

const STARTING = "--set --paused --detach --json --python --name --tag --limit --notify --no-cache";
const TOLERANCES = "--tolerance --absolute-tolerance";
const FLAGS = {
  open: "--browser --no-open --port --otlp-port --ssh",
  run: `${STARTING} --each --graph --input --parallel`,
  resume: `${STARTING} --retry-failed --answer --on-change --rerun`,
  fork: `${STARTING} --at --state`,
  send: `${STARTING} --input`,
  runs: "--json --where --csv --group-by --metric",
  show: "--json",
  files: "--output --json",
  why: "--json",
  compare: `${TOLERANCES} --json`,
  cancel: "",
  delete: "",
  prune: "--where --folders --yes --json",
  pack: "--output",
  export: `${TOLERANCES} --format --output`,
  import: "--json",
  notebook: "--output --python",
  init: "--python",
  doctor: "--python --slurm --partition --account --qos --setup --wait --json",
};

test("the package exports these values and types, and no others", () => {
  const declared = exportedNames();
  expect(Object.keys(declared)).toEqual(Object.keys(EXPORTS));
  for (const [name, { module, values, types }] of Object.entries(EXPORTS)) {
    expect(Object.keys(module).sort()).toEqual(words(values));
    expect(declared[name].sort()).toEqual(words(`${values} ${types}`));
  }
});

test("the command line has these commands and flags, and no others", () => {
  const flags = createProgram().commands.map((command) => [
    command.name(),
    words(
      command
        .createHelp()
        .visibleOptions(command)
        .map(({ long }) => long)
        .join(" "),
    ),
  ]);
  expect(flags).toEqual(
    Object.entries(FLAGS).map(([name, own]) => [name, words(`--workspace --help ${own}`)]),
  );
});
