import fs from "node:fs";
import { AbortError } from "../flow/errors.ts";
import { claimRun, type Claim } from "../store/runs/owner.ts";
import { createRunDir } from "../store/runs/workspace.ts";
import { decode } from "../values/decode.ts";
import { encode } from "../values/encode.ts";
import type { Encoded, EncodedObject } from "../values/encoded.ts";
import { CampaignThread } from "./campaign-thread.ts";
import { codeDir } from "../loading/code-source.ts";
import { blameUser } from "../loading/load.ts";
import { loadWith, type GivenOptions } from "./given-options.ts";
import type { Plan } from "./plan.ts";
import type { CampaignInfo } from "../loading/setting-fields.ts";
import { strayKeyWarnings } from "../loading/stray-keys.ts";
import { supervise, type LaunchedRun } from "./supervisor.ts";
import type { Printer } from "./thread/printing.ts";
import { threadState } from "./thread/thread-state.ts";
import type { Started } from "./thread/thread-protocol.ts";
import { journalPath, wholeLength } from "../store/journal/journal-file.ts";
import { checkStillDone } from "./send.ts";
import { Notifier } from "./notices/notifier.ts";
import { hideInRunsCode } from "./notices/written-urls.ts";

type Values = Record<string, unknown>;

/** As a function, for settings that can be read only once the campaign's schema is known. */
export type GivenSettings = Values | ((info: CampaignInfo) => Values);

/** A run whose code is loading. Until it starts it has changed nothing, and can be discarded without a trace. */
export class PreparedRun {
  args: Encoded = {};
  private readonly dir: string;
  private readonly claim: Claim;
  private readonly thread: CampaignThread;

  constructor(
    public plan: Plan,
    private readonly printed?: Printer,
  ) {
    this.dir = plan.resume ?? createRunDir(plan.workspace);
    this.claim = claimRun(this.dir);
    this.thread = new CampaignThread(plan.file, printed);
  }

  /** Gives warnings about the settings. */
  async check(given: GivenSettings, options?: GivenOptions): Promise<string[]> {
    const { workspace, file, name, earlierArgs = {}, earlierProvenance, fork, resume, turn } = this.plan;
    if (turn?.send) await checkStillDone(this.dir);
    if (fork) await this.thread.calls.findFork(fork);
    const source = {
      workspace,
      file,
      name,
      earlierProvenance,
      codeDir: codeDir(this.dir, this.claim.number),
    };
    const [info, chosen] = await loadWith(this.thread, source, options, this.plan);
    this.plan = { ...this.plan, ...chosen };
    // A setting that the campaign has since dropped must not stand in the way of a resume.
    const earlier = Object.entries(decode(earlierArgs) as Values).filter(([key]) =>
      info.settings.some((field) => field.key === key),
    );
    const values = typeof given === "function" ? given(info) : given;
    const later = turn && (await this.thread.calls.readTurns(resume));
    const forTurn = turn && (turn.send || later !== 0) ? turn : undefined;
    try {
      this.args = encode({ ...Object.fromEntries(earlier), ...(!forTurn && values) }, { label: "settings" });
      this.plan.turn = forTurn && {
        ...forTurn,
        args: encode({ ...(decode(forTurn.args) as Values), ...values }, { label: "input" }),
      };
    } catch (error) {
      throw blameUser(error, file);
    }
    await this.thread.calls.check(this.args, this.plan.earlierSettings, this.plan.turn);
    // Decoded, since a client in another language gives its values encoded.
    return strayKeyWarnings(info.settings, decode(this.plan.turn?.args ?? this.args) as Values);
  }

  async start(): Promise<LaunchedRun> {
    const { dir, plan } = this;
    const { key, paused, answers, leaveWhenWaiting, fork, python, noCache, notify } = plan;
    let started: Started;
    let from: number;
    try {
      if (threadState.cancelled) throw new AbortError("The run was cancelled, so it starts no other.");
      // Encoded here, where the classes of the caller's values are known.
      if (fork)
        await this.thread.calls.writeFork(dir, encode(decode(fork.state), { dir }) as EncodedObject, key);
      const replay = fork || plan.resume ? (plan.replay ?? {}) : undefined;
      from = replay ? wholeLength(journalPath(dir)) : 0;
      started = await this.thread.calls.start({
        dir,
        replay,
        key,
        paused,
        answers,
        leaveWhenWaiting,
        python,
        noCache,
        notify,
        limits: { ...plan.earlierLimits, ...plan.limits },
      });
    } catch (error) {
      await this.discard();
      throw error;
    }
    const notifier =
      started.notify &&
      new Notifier(dir, {
        ...started.notify,
        cwd: plan.workspace,
        from,
        answered: Boolean(answers?.length),
        warn: (text) => void this.printed?.("stderr", text),
      });
    let told: Promise<void> | undefined;
    const supervised = supervise(dir, this.claim, this.thread, (unrecorded) => {
      told = notifier?.close(unrecorded);
      hideInRunsCode(dir, started.secretUrls);
    });
    const inner = { ended: supervised.run.ended.then(() => told), cancel: () => supervised.cancel() };
    threadState.nested?.add(inner);
    if (threadState.cancelled) inner.cancel();
    void inner.ended.then(() => threadState.nested?.delete(inner));
    return supervised.run;
  }

  async discard(): Promise<void> {
    await this.thread.terminate();
    this.claim.release();
    fs.rmSync(this.plan.resume ? codeDir(this.dir, this.claim.number) : this.dir, {
      recursive: true,
      force: true,
    });
  }
}
