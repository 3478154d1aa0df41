import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { encode } from "../values/encode.ts";
import { CampaignThread } from "./campaign-thread.ts";
import type { PythonPlan } from "./python/run-python.ts";
import { loadWith, type GivenOptions } from "./given-options.ts";
import type { CampaignInfo } from "../loading/setting-fields.ts";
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

/** Loads the file, and so runs its top level, in a thread that is then ended. */
export async function describeCampaign(
  workspace: string,
  file: string,
  { name, settings = [], checked, given: options, earlierProvenance, signal }: DescribeOptions = {},
): Promise<CampaignInfo> {
  const absolute = path.resolve(workspace, file);
  const codeDir = fs.mkdtempSync(path.join(os.tmpdir(), "flowscope-code-"));
  const thread = new CampaignThread(absolute);
  const describe = async (): Promise<CampaignInfo> => {
    const [info] = await loadWith(
      thread,
      { workspace, file: absolute, name, codeDir, earlierProvenance },
      options,
    );
    for (const given of settings) {
      const { backendKinds } = await thread.calls.check(encode(given(info), { label: "settings" }));
      checked?.(backendKinds);
    }
    return info;
  };
  try {
    return await unlessAborted(describe(), signal);
  } finally {
    await thread.terminate();
    fs.rmSync(codeDir, { recursive: true, force: true });
  }
}
