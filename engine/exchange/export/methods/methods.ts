// What a paper's methods need of a run, as Markdown.
//
// It says only what the journal has, and says so where that has nothing. A section is a list of Markdown blocks.
import { DiskFiles } from "../../../store/journal/disk-files.ts";
import type { RunData } from "../../../store/projection/rows.ts";
import { listRuns } from "../../../store/runs/catalogue.ts";
import { hideWrittenSecrets } from "../../../telemetry/written-secrets.ts";
import { codeSection } from "./code-section.ts";
import { historySection } from "./history-section.ts";
import { counted } from "../../../system/counted.ts";
import { code, codeBlock, utc } from "./markdown.ts";
import { modelsSection } from "./models-section.ts";
import { assignments } from "./settings-text.ts";
import { commandsSection, versionsSection } from "./versions-section.ts";
import { coreHoursSection, workSection } from "./work-section.ts";

export function methodsText(workspace: string, data: RunData): string {
  const settings = [...assignments(data, data.run.settings).values()];
  const blocks = [
    `# Methods: ${code(data.run.campaign)}`,
    summaryOf(data),
    ...codeSection(data),
    ...versionsSection(data),
    "## Settings",
    settings.length > 0 ? codeBlock(settings.join("\n"), "text") : "The run has none.",
    ...modelsSection(data, new DiskFiles(workspace)),
    ...commandsSection(data),
    ...workSection(data),
    ...coreHoursSection(data),
    ...historySection(data, listRuns(workspace)),
  ];
  return `${blocks.join("\n\n")}\n`;
}

function summaryOf({ run, tables }: RunData): string {
  const { id, file, started, finished, status, imported, error } = run;
  const tasks = tables.all("work").filter(({ kind, superseded }) => kind === "task" && !superseded);
  const done = tasks.filter(({ state }) => state === "done").length;
  const ending =
    finished === null
      ? `It is ${status}, so these figures are not final`
      : `It ended as ${status} at ${utc(finished)}`;
  return [
    `Run ${code(id)}${file === null ? "" : ` of ${code(file)}`} began at ${utc(started)}.`,
    `${ending}, with ${counted(done)} of ${counted(tasks.length, "task")} done.`,
    error &&
      `Its error was ${code(hideWrittenSecrets(`${error.name}: ${error.message.split("\n", 1).join()}`))}.`,
    imported && `It was imported from a ${imported}, which holds no code and no versions.`,
  ]
    .filter(Boolean)
    .join(" ");
}
