import type { ReplayOptions } from "../../identity/replay.ts";
import type { RunCommand } from "../../store/runs/mailbox.ts";
import type { Encoded, EncodedObject } from "../../values/encoded.ts";
import type { CampaignSource } from "../../loading/load.ts";
import type { CampaignInfo } from "../../loading/setting-fields.ts";
import type { ForkRequest } from "./fork-point.ts";
import type { TurnRequest } from "./turns.ts";
import type { PythonPlan } from "../python/run-python.ts";
import type { Hook } from "../../loading/hook.ts";
import type { LimitChanges } from "../../store/journal/budget-records.ts";

export interface LoadRequest extends CampaignSource, PythonPlan {
  codeDir: string;
}

export interface StartRequest extends Pick<PythonPlan, "python"> {
  dir: string;
  /** Set when the folder already has a journal to go on from. */
  replay?: ReplayOptions | undefined;
  key?: string | undefined;
  paused?: boolean | undefined;
  answers?: unknown[] | undefined;
  /** Take no result from the cache between runs. */
  noCache?: boolean | undefined;
  /** End the process at a question or a limit, and leave the run paused, instead of waiting for the user. */
  leaveWhenWaiting?: boolean | undefined;
  /** In place of the campaign's. */
  limits?: LimitChanges | undefined;
  /** A webhook's URL, in place of the campaign's hook. It must never be written anywhere. */
  notify?: string | undefined;
}

export interface Started {
  /** With the environment of the run's thread, which has the workspace's `.env`. */
  notify: { hook: Hook; env: Record<string, string | undefined> } | undefined;
  secretUrls: string[];
}

/** What a run's thread does for the thread that started it, in this order. */
export interface ThreadCalls {
  findFork(request: ForkRequest): void;
  load(request: LoadRequest): Promise<CampaignInfo>;
  /** Reads the turns after the first, of the run in `dir` or else of the fork. Gives their number. */
  readTurns(dir: string | undefined): number;
  /** The settings of the last of those turns, with what it inherits from the `first` and the others. */
  latestTurn(first: Encoded): Promise<Encoded>;
  check(args: Encoded, earlierSettings?: Encoded, turn?: TurnRequest): Promise<{ backendKinds: string[] }>;
  /** Fills `dir` with the past before the point that `findFork` found. */
  writeFork(dir: string, edits: EncodedObject, key: string | undefined): void;
  /** Resolves once the journal shows the run as begun. */
  start(request: StartRequest): Promise<Started>;
  obey(command: RunCommand): Promise<void>;
  ping(): void;
}

export interface ThreadEvents {
  /** `problem` is why the journal could not say how the run ended. */
  finished(problem: string | undefined): void;
}
