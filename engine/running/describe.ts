import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { encode } from "../values/encode.ts";
import { unshare } from "../values/encoded.ts";
import { toJson, type Json } from "../values/inspect.ts";
import { CampaignThread } from "./campaign-thread.ts";
import type { PythonPlan } from "./python/run-python.ts";
import { loadWith, type GivenOptions } from "./given-options.ts";
import { planOf } from "./launch.ts";
import type { CampaignInfo, SettingField } from "../loading/setting-fields.ts";
import { unlessAborted } from "../system/unless-aborted.ts";

export interface DescribeOptions extends Pick<PythonPlan, "earlierProvenance"> {
  /** Which of the file's campaigns or graphs. */
  name?: string | undefined;
  /** Each is refused as a run would refuse it. */
  settings?: ((info: CampaignInfo) => Record<string, unknown>)[];
  /** Hears the kinds of backend that each of `settings` would have. */
  checked?: (backendKinds: string[]) => void;
  given?: GivenOptions;
  signal?: AbortSignal | undefined;
}

/** What a resume or a fork starts from. */
export interface RunSettings {
  /** The campaign's fields as they are now, with the run's own values in place of the defaults. */
  fields: SettingField[];
  /** The turn of a conversation that the values are from, and that changes go to. 1 for any other run. */
  turn: number;
}

export function describeCampaign(
  workspace: string,
  file: string,
  { settings = [], checked, ...options }: DescribeOptions = {},
): Promise<CampaignInfo> {
  return withCampaign(workspace, file, options, async ({ calls }, info) => {
    for (const given of settings) {
      const { backendKinds } = await calls.check(encode(given(info), { label: "settings" }));
      checked?.(backendKinds);
    }
    return info;
  });
}

/** For a fork at `at`, or with none for a resume. */
export async function describeRun(
  dir: string,
  at: number | string | undefined,
  signal: AbortSignal,
): Promise<RunSettings> {
  const plan = await planOf(dir, at === undefined ? "resumed" : "forked");
  const { workspace, file, name, earlierProvenance, earlierSettings: first = {}, turn } = plan;
  return withCampaign(workspace, file, { name, earlierProvenance, signal }, async ({ calls }, info) => {
    if (turn && at !== undefined) await calls.findFork({ parent: dir, at, keys: [] });
    const later = turn ? await calls.readTurns(at === undefined ? dir : undefined) : 0;
    const had = toJson(unshare(later > 0 ? await calls.latestTurn(first) : first)) as Record<string, Json>;
    const fields = info.settings.map((field) => {
      if (Object.hasOwn(had, field.key)) return { ...field, default: had[field.key] };
      // A later turn is sent only the keys that were given.
      return later > 0 ? { ...field, default: undefined, required: false } : field;
    });
    return { fields, turn: later + 1 };
  });
}

/** Loads the file, and so runs its top level, in a thread that is ended after `use`. */
async function withCampaign<T>(
  workspace: string,
  file: string,
  { name, given, earlierProvenance, signal }: DescribeOptions,
  use: (thread: CampaignThread, info: CampaignInfo) => Promise<T>,
): Promise<T> {
  const absolute = path.resolve(workspace, file);
  const codeDir = fs.mkdtempSync(path.join(os.tmpdir(), "flowscope-code-"));
  const thread = new CampaignThread(absolute);
  const source = { workspace, file: absolute, name, codeDir, earlierProvenance };
  try {
    return await unlessAborted(
      loadWith(thread, source, given).then(([info]) => use(thread, info)),
      signal,
    );
  } finally {
    await thread.terminate();
    fs.rmSync(codeDir, { recursive: true, force: true });
  }
}
