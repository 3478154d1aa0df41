import path from "node:path";
import { Command, InvalidArgumentError } from "commander";
import type { Tolerance } from "../views/compare/tolerance.ts";
import { packageVersion } from "../system/installation.ts";
import { resolveWorkspace } from "../store/runs/workspace.ts";
import { defineDoctor } from "./doctor-flags.ts";
import type { ExportFlags } from "./export-command.ts";
import { FORMAT_OPTION } from "./export-formats.ts";
import { defineHousekeeping } from "./housekeeping-flags.ts";
import { RESUME_FLAGS, START_FLAGS, withLaterFlags } from "./later-flags.ts";
import { defineOpen } from "./open-flags.ts";
import { collect, defineRuns } from "./runs-flags.ts";
import type { ForkFlags, ResumeFlags, RunFlags, SendFlags } from "./start-commands.ts";

interface Common {
  json?: boolean;
}

interface ToleranceFlags {
  tolerance?: number;
  absoluteTolerance?: number;
}

function tolerance(text: string): number {
  if (text.trim() === "" || !Number.isFinite(Number(text)) || Number(text) < 0)
    throw new InvalidArgumentError("A tolerance is a number of 0 or more, such as 0.001 or 1e-9.");
  return Number(text);
}

function toleranceOf(flags: ToleranceFlags): Tolerance {
  return { relative: flags.tolerance, absolute: flags.absoluteTolerance };
}

// Each command loads its own code, so that none pays for another's.
const starting = (): Promise<typeof import("./start-commands.ts")> => import("./start-commands.ts");
const reading = (): Promise<typeof import("./record-commands.ts")> => import("./record-commands.ts");

export function createProgram(): Command {
  const program = new Command("flowscope")
    .description("Run agentic campaigns, and inspect, compare, resume and fork their runs.")
    .version(packageVersion())
    .enablePositionalOptions()
    .option("--workspace <dir>", "the folder whose .flowscope keeps the runs (default: the current folder)")
    .addHelpText("after", '\nRUN is a run\'s id, a unique prefix of one, or "last".')
    .exitOverride();
  let workspace = "";
  program.hook("preAction", (_program, chosen) => {
    const typed = (chosen.opts().workspace ?? program.opts().workspace ?? ".") as string;
    // With --ssh it is a path on the other machine.
    workspace = chosen.opts().ssh === undefined ? resolveWorkspace(typed) : typed;
  });
  const command = (usage: string, description: string): Command =>
    program
      .command(usage)
      .description(description)
      .option(
        "--workspace <dir>",
        "the folder whose .flowscope keeps the runs (default: the current folder)",
      );
  // A campaign's own flags are known only once its file is loaded, so they pass through as operands.
  const starter = (name: string, target: string, description: string): Command =>
    command(`${name} [words...]`, description)
      .usage(`${target} [--<setting> VALUE]... [options]`)
      .allowUnknownOption()
      .option("--set <key=value>", "set any setting, also one named like a built-in flag", collect)
      .option("--paused", "hold the run before its first step")
      .option("--detach", "run in a process of its own, and return at once")
      .option("--json", "print one line of JSON for each run");

  defineOpen(command("open", "open the app on the workspace"), () => workspace);
  const running = "run a campaign or a LangGraph graph; with FILE and --help, list its settings";
  withLaterFlags(starter("run", "FILE", running), START_FLAGS)
    .option("--each <setting=a,b>", "make one run for each value, and for each combination", collect)
    .option("--graph <name>", "which graph of a langgraph.json, or which export of a file")
    .option("--input <json>", "a graph's input")
    .helpOption(false)
    .option("-h, --help", "display help, with the settings of FILE")
    .action(async (words: string[], flags: RunFlags, self: Command) =>
      (await starting()).run(workspace, words, flags, self),
    );
  const resuming =
    "go on with a run that was killed, cancelled or failed, answer its question or raise its limit";
  withLaterFlags(starter("resume", "RUN", resuming), RESUME_FLAGS)
    .option("--retry-failed", "also run again the failed tasks whose errors the campaign caught")
    .option("--answer <json>", "the answer to the question that the run is waiting on")
    .action(async (words: string[], flags: ResumeFlags) =>
      (await starting()).resume(workspace, words, flags),
    );
  withLaterFlags(starter("fork", "RUN --at STEP|UID", "start a new run from a point in another"), START_FLAGS)
    .requiredOption("--at <step|uid>", "the first step, or the first component, to run anew")
    .option("--state <key=json>", "replace a key of the graph's state there", collect)
    .action(async (words: string[], flags: ForkFlags) => (await starting()).fork(workspace, words, flags));
  withLaterFlags(
    starter("send", "RUN", "give a graph's run the next turn of its conversation, and print the reply"),
    START_FLAGS,
  )
    .option("--input <json>", "the turn's input")
    .action(async (words: string[], flags: SendFlags) => (await starting()).send(workspace, words, flags));
  defineRuns(command("runs", "list the runs, newest first"), () => workspace);
  command("show <run>", "show a run's settings, outcome and components")
    .option("--json", "print JSON")
    .action(async (run: string, { json }: Common) => (await reading()).show(workspace, run, json));
  command("files <run> [uid]", "list the files of a run or of one task, or copy them out")
    .option("--output <dir>", "copy them into this folder")
    .option("--json", "print JSON")
    .action(async (run: string, uid: string | undefined, flags: Common & { output?: string }) =>
      (await import("./files-command.ts")).listFiles(workspace, run, uid, flags),
    );
  command("why <run> <uid>", "say why a task ran, and was not taken from the record or the cache")
    .option("--json", "print JSON")
    .action(async (run: string, uid: string, { json }: Common) =>
      (await import("./why-command.ts")).why(workspace, run, uid, json),
    );
  const comparer = (usage: string, description: string): Command =>
    command(usage, description)
      .option("--tolerance <share>", "numbers agree within this share of the larger", tolerance)
      .option("--absolute-tolerance <number>", "numbers agree within this difference", tolerance);
  comparer("compare <left> <right>", "compare two runs; exit 0 when results and components agree")
    .option("--json", "print JSON")
    .action(async (left: string, right: string, flags: Common & ToleranceFlags) =>
      (await reading()).compare(workspace, left, right, flags.json, toleranceOf(flags)),
    );
  command("cancel <run>", "cancel a run, and wait until its work has stopped").action(async (run: string) =>
    (await reading()).cancel(workspace, run),
  );
  defineHousekeeping(command, () => workspace);
  comparer("export <run> [other]", "write a run, or its comparison with another, in another format")
    .addOption(FORMAT_OPTION)
    .option("--output <file>", "where to write (default: stdout)")
    .action(async (run: string, other: string | undefined, flags: ExportFlags & ToleranceFlags) => {
      const { exportRun } = await import("./export-command.ts");
      await exportRun(workspace, other === undefined ? [run] : [run, other], flags, toleranceOf(flags));
    });
  command(
    "import <file>",
    "add the runs of a pack, or make runs of traces (OTLP, Jaeger, Tempo, Python's SDK) or a campaign_summary.json",
  )
    .option("--json", "print one line of JSON for each run")
    .action(async (file: string, { json }: Common) =>
      (await import("./import-command.ts")).importRuns(workspace, file, json),
    );
  command("notebook <file>", "run a notebook from top to bottom; exit 1 at the first cell that fails")
    .option("--output <file>", "write the notebook, with its outputs, to this file")
    .option("--python <path>", "the interpreter for Python cells, or its environment's folder")
    .action(async (file: string, { output, python }: { output?: string; python?: string }) =>
      (await import("./notebook-command.ts")).runNotebook(workspace, file, output, python),
    );
  command("init [dir]", "make a starter workspace with a campaign.ts")
    .option("--python", "write a campaign.py instead")
    .action(async (dir: string | undefined, { python }: { python?: boolean }) =>
      (await import("./init.ts")).init(
        path.resolve(workspace, dir ?? "."),
        python ? "campaign.py" : "campaign.ts",
      ),
    );
  defineDoctor(
    command("doctor", "check Node, Python, the desktop shell, the file system and, if asked, Slurm"),
    () => workspace,
  );
  return program;
}
