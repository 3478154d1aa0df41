import fs from "node:fs";
import { pythonTarget } from "../loading/python-target.ts";
import type { CampaignInfo } from "../loading/setting-fields.ts";
import type { CampaignThread } from "./campaign-thread.ts";
import type { Plan } from "./plan.ts";
import type { LoadRequest } from "./thread/thread-protocol.ts";

type Options = Pick<Plan, "replay" | "python" | "noCache" | "limits" | "notify">;

/** A function, since a flag may turn out to be a setting's. With no `info` yet, only the interpreter is asked for. */
export type GivenOptions = (info?: Pick<CampaignInfo, "settings">) => Options;

/** Loads a campaign, and reads the options by its settings. One in Python needs its interpreter before it can tell those. */
export async function loadWith(
  { calls }: CampaignThread,
  source: LoadRequest,
  given: GivenOptions | undefined,
  { python }: Options = {},
): Promise<[CampaignInfo, Options | undefined]> {
  const inPython =
    given &&
    fs.statSync(source.file, { throwIfNoEntry: false })?.isFile() &&
    pythonTarget(source.file, source.name);
  const first = inPython ? given().python : python;
  const info = await calls.load({ ...source, python: first });
  const options = given?.(info);
  if (!inPython || options?.python === first) return [info, options];
  return [await calls.load({ ...source, python: options?.python }), options];
}
