import { inputSettings } from "../loading/graph-input.ts";
import type { CampaignInfo } from "../loading/setting-fields.ts";
import type { LaunchedRun } from "../running/launch.ts";
import { changeLabels } from "../store/runs/labels-file.ts";
import { messageOf } from "../flow/errors.ts";
import type { Json } from "../values/inspect.ts";
import { labelsIn, takeLaterFlags, type LaterFlag, type LaterValues } from "./later-flags.ts";
import { readSettings } from "./setting-flags.ts";
import { say } from "./terminal.ts";

/** A command's words, which only the loaded campaign can part into its settings and the later flags. */
export class TypedSettings {
  /** Empty until settings have been read. */
  later: LaterValues = {};

  constructor(
    private readonly words: string[],
    private readonly names: LaterFlag[],
  ) {}

  with(pairs: string[] = [], input?: Json): (info: CampaignInfo) => Record<string, unknown> {
    return (info) => {
      const [later, rest] = takeLaterFlags(this.words, this.names, info);
      this.later = later;
      return { ...inputSettings(info, input), ...readSettings(info, rest, pairs) };
    };
  }

  labelled(run: LaunchedRun, ...tags: string[]): LaunchedRun {
    label(run.dir, this.later, tags);
    return run;
  }
}

/** A name replaces the run's, and tags join those that it has. The run has begun, so a failure here must not end it. */
export function label(dir: string, later: LaterValues, more: string[] = []): void {
  const typed = labelsIn(later);
  const tags = [...more, ...typed.tags];
  if (typed.name === undefined && tags.length === 0) return;
  try {
    changeLabels(dir, { ...typed, tags }, { tags: [] });
  } catch (error) {
    say(`The run's name and tags were not saved: ${messageOf(error)}`);
  }
}
