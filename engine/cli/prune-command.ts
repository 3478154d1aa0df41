import { carryOut, planPrune, type Prunable, type PrunePlan } from "../client/prune.ts";
import { messageOf } from "../flow/errors.ts";
import { InputError } from "../system/input-error.ts";
import { sizeText } from "../system/size-text.ts";
import { termsOf } from "../views/run-table/filter-terms.ts";
import { counted } from "../system/counted.ts";
import { forkNotices, hasFolders, labelsText } from "./housekeeping-text.ts";
import { EXIT, print, printJson, say, table } from "./terminal.ts";

export interface PruneFlags {
  where?: string[];
  folders?: boolean;
  yes?: boolean;
  json?: boolean;
}

export async function prune(workspace: string, flags: PruneFlags): Promise<void> {
  const { where = [], folders = false, yes = false, json = false } = flags;
  // A shell variable that is not set must not stand for every run.
  if (where.some((filter) => termsOf(filter).length === 0))
    throw new InputError('--where has no test. Give one, such as "status=failed".');
  const unchosen = where.length === 0 && !folders;
  if (unchosen && yes)
    throw new InputError('Say which runs to delete, as with --where "status=failed", or add --folders.');

  const plan = planPrune(workspace, { where, folders, warn: say });
  const { all, taken, spared } = plan;
  if (taken.length > 0 && !json) print(listText(taken, folders));
  for (const { id, reason } of spared) say(`Run ${id} is left alone: ${reason}.`);
  const emptied = taken.flatMap(({ run }) => (hasFolders(run.dir) ? run.id : []));
  forkNotices(all, emptied, folders ? [] : taken.map(({ run }) => run.id)).forEach(say);

  const done = yes ? await carryOutAll(taken) : [];
  if (json) printJson(taken.map((one) => ({ id: one.run.id, size: one.size, deleted: done.includes(one) })));
  if (taken.length === 0) return say("There is nothing to prune.");
  if (!yes) {
    const next = unchosen ? "Choose among them with --where, and add --yes" : "Add --yes";
    return say(
      `Nothing is deleted yet. ${next} to delete ${amountText(taken, folders)}${freedText(plan, "frees")}.`,
    );
  }
  say(`Deleted ${amountText(done, folders)}${done.length === taken.length ? freedText(plan, "freed") : ""}.`);
}

/** One that cannot be pruned does not stop the next. */
async function carryOutAll(taken: Prunable[]): Promise<Prunable[]> {
  const done: Prunable[] = [];
  for (const one of taken) {
    try {
      (await carryOut(one)).forEach(say);
      done.push(one);
    } catch (error) {
      say(`Run ${one.run.id} was not pruned: ${messageOf(error)}`);
      process.exitCode = EXIT.failure;
    }
  }
  return done;
}

function listText(taken: Prunable[], folders: boolean): string {
  const lines = taken.map(({ run: { row, labels }, size, folders: its }) => [
    row.id,
    row.status,
    row.campaign,
    new Date(row.started).toLocaleString("sv"),
    ...(its ? [String(its.length)] : []),
    sizeText(size),
    labelsText(labels),
  ]);
  const labelled = lines.some((line) => line.at(-1) !== "");
  const amounts = folders ? ["FOLDERS", "SIZE"] : ["SIZE"];
  return table([["ID", "STATUS", "CAMPAIGN", "STARTED", ...amounts, labelled ? "LABELS" : ""], ...lines]);
}

function amountText(some: Prunable[], folders: boolean): string {
  const count = some.reduce((sum, one) => sum + (one.folders?.length ?? 0), 0);
  return `${folders ? `${counted(count, "folder")} of ` : ""}${counted(some.length, "run")}`;
}

function freedText({ freed }: PrunePlan, verb: string): string {
  return `, which ${verb} ${sizeText(freed)}`;
}
