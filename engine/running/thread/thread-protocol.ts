import type { ReplayOptions } from "../../identity/replay.ts";
import type { RunCommand } from "../../store/runs/mailbox.ts";
import type { Encoded, EncodedObject } from "../../values/encoded.ts";
import type { CampaignSource } from "../../loading/load.ts";
import type { CampaignInfo } from "../../loading/setting-fields.ts";
import type { ForkRequest } from "./fork-point.ts";
import type { PythonPlan } from "../python/run-python.ts";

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
  /** End the process at a question, and leave the run paused, instead of waiting for the answer. */
  leaveAtQuestion?: boolean | undefined;
}

/** What a run's thread does for the thread that started it, in this order. */
export interface ThreadCalls {
  findFork(request: ForkRequest): void;
  load(request: LoadRequest): Promise<CampaignInfo>;
  check(args: Encoded, earlierSettings?: Encoded): Promise<{ backendKinds: string[] }>;
  /** Fills `dir` with the past before the point that `findFork` found. */
  writeFork(dir: string, edits: EncodedObject, key: string | undefined): void;
  /** Resolves once the journal shows the run as begun. */
  start(request: StartRequest): Promise<void>;
  obey(command: RunCommand): Promise<void>;
  ping(): void;
}

export interface ThreadEvents {
  /** `problem` is why the journal could not say how the run ended. */
  finished(problem: string | undefined): void;
}
