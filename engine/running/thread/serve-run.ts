// What a run's thread does for the thread that started it: it loads one campaign, checks its settings and runs it.
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parentPort, workerData, type MessagePort } from "node:worker_threads";
import { createBirpc, type BirpcReturn } from "birpc";
import type { Backend } from "../../flow/backend.ts";
import { watchDefinitions } from "../../flow/definitions.ts";
import { messageOf, originsOf } from "../../flow/errors.ts";
import { describe } from "../../flow/future.ts";
import type { Held } from "../../flow/scope.ts";
import { POLL_MS } from "../../store/runs/mailbox.ts";
import { installTelemetry } from "../../telemetry/install.ts";
import { decode } from "../../values/decode.ts";
import { encode } from "../../values/encode.ts";
import type { Encoded } from "../../values/encoded.ts";
import type { Campaign } from "../../loading/campaign.ts";
import { compilerFor } from "../../loading/compiler.ts";
import { KEEP_ERROR_NAMES } from "../../system/error-names.ts";
import type { PythonCampaign } from "../python/python-campaign.ts";
import { RunPython } from "../python/run-python.ts";
import { findForkPoint, type ForkPoint } from "./fork-point.ts";
import { LiveRun, type RunSender } from "./live-run.ts";
import { blameUser, loadCampaign } from "../../loading/load.ts";
import { gitCommit, provenance } from "../../loading/provenance.ts";
import { checkBackends, checkSettings, keepDefaults, settingFields } from "../../loading/settings.ts";
import {
  type LoadRequest,
  type StartRequest,
  type ThreadCalls,
  type ThreadEvents,
} from "./thread-protocol.ts";
import { sendPrinted } from "./printing.ts";
import { threadState } from "./thread-state.ts";
import { laterTurns, planTurns, type Turns } from "./turns.ts";
import { isGraphCampaign } from "../../loading/graph-campaign.ts";
import { writeFork } from "./write-fork.ts";
import { checkHook, urlsIn } from "../../loading/hook.ts";
import { hideInShownCopies } from "../notices/written-urls.ts";

let forkPoint: ForkPoint;
let source: LoadRequest;
let campaign: Campaign;
let commit: Promise<string | null>;
let recordedTurns: Encoded[] = [];
let chosen: { args: Encoded; settings: unknown; turns: Turns; backends: Record<string, Backend> };
let run: LiveRun | undefined;
/** For a campaign in Python. */
let remote: PythonCampaign | undefined;
let parent: BirpcReturn<ThreadEvents, ThreadCalls>;
let send: RunSender;
const nested: NonNullable<typeof threadState.nested> = new Set();
/** Failures of tasks whose promises have no handler yet. The campaign may still come to await them. */
const unhandled = new Map<Promise<unknown>, unknown>();

const calls: ThreadCalls = {
  findFork(request) {
    forkPoint = findForkPoint(request);
  },
  async load(request) {
    source = request;
    commit = gitCommit(path.dirname(request.file));
    threadState.loading = true;
    try {
      await remote?.close();
      campaign = await loadCampaign(compilerFor(request.codeDir), request, async (target) => {
        const { PythonCampaign } = await import("../python/python-campaign.ts");
        remote = new PythonCampaign(new RunPython(request.workspace, request.codeDir, request), target);
        return remote.load();
      });
      return {
        name: campaign.name,
        file: path.relative(request.workspace, request.file),
        settings: settingFields(campaign),
        sources: [...compilerFor(request.codeDir).sources.keys(), ...(remote?.python.files.named ?? [])].map(
          (file) => path.resolve(request.workspace, file),
        ),
      };
    } catch (error) {
      throw blameUser(error, request.file);
    } finally {
      threadState.loading = false;
    }
  },
  readTurns(dir) {
    recordedTurns = dir === undefined ? laterTurns(forkPoint.parent, forkPoint.turns) : laterTurns(dir);
    return recordedTurns.length;
  },
  async latestTurn(first) {
    const { settings } = await planTurns(campaign, decode(first), recordedTurns, undefined);
    return encode(settings.at(-1));
  },
  async check(args, earlierSettings, turn) {
    try {
      const given = decode(args) as Record<string, unknown>;
      // A conversation's first turn is past, and must not stop a graph whose schema has changed since.
      const checked = turn ? given : await checkSettings(campaign, given);
      const settings = keepDefaults(campaign, checked, given, earlierSettings);
      const { backends } = campaign;
      chosen = {
        args,
        settings,
        turns: await planTurns(campaign, settings, recordedTurns, turn),
        backends: remote
          ? await remote.backends(settings)
          : checkBackends(typeof backends === "function" ? backends(settings) : backends),
      };
      return { backendKinds: Object.values(chosen.backends).map(({ kind }) => kind) };
    } catch (error) {
      throw blameUser(error, source.file);
    }
  },
  writeFork: (dir, edits, key) => writeFork(forkPoint, dir, edits, key),
  async start(request) {
    const { workspace, file, codeDir } = source;
    const { dir, key, paused, answers, python } = request;
    const { sources, packages } = compilerFor(codeDir);
    const made = provenance(workspace, sources, await commit, packages);
    const declared = campaign.notify === undefined ? undefined : checkHook(campaign.notify);
    const hook = request.notify ?? declared;
    const secretUrls = [request.notify, declared].flatMap(urlsIn);
    const written = hideInShownCopies(codeDir, secretUrls);
    const started = new LiveRun({
      dir,
      origin: request.replay
        ? { replay: { ...request.replay, preset: campaign.onChange } }
        : { campaign: campaign.name, file: path.relative(workspace, file), key },
      begin: {
        settings: describe(chosen.settings, dir),
        args: chosen.args,
        ignore: campaign.compare?.ignore ?? [],
        graph: isGraphCampaign(campaign) || undefined,
        provenance: made,
      },
      turns: chosen.turns,
      backends: chosen.backends,
      python: remote?.python ?? new RunPython(workspace, codeDir, { ...source, python }),
      paused,
      answers,
      noCache: request.noCache,
      limits: { declared: campaign.limits ?? {}, given: request.limits ?? {} },
      secretUrls,
      send,
    });
    run = started;
    if (started.scheduler.breakage) throw started.scheduler.breakage.held?.value;
    if (written) console.warn(written);
    remote?.attach(started.scheduler, started.stepper);
    watchDefinitions((definition) => started.scheduler.prepare(definition));
    // After this call's answer has gone out: the campaign may never yield.
    setImmediate(() => {
      execute(started, request)
        .finally(() => remote?.close())
        .then(
          () =>
            parent.finished(started.scheduler.breakage && messageOf(started.scheduler.breakage.held?.value)),
          (error: unknown) => parent.finished(messageOf(error)),
        );
    });
    return { notify: hook === undefined ? undefined : { hook, env: { ...process.env } }, secretUrls };
  },
  async obey(command) {
    if (command.type === "cancel") {
      threadState.cancelled = true;
      for (const inner of nested) inner.cancel();
    }
    await run?.obey(command);
  },
  ping() {},
};

async function execute(live: LiveRun, { dir, leaveWhenWaiting }: StartRequest): Promise<void> {
  const body = live.scheduler
    .enter(() =>
      isGraphCampaign(campaign)
        ? campaign.runTurns(chosen.turns.settings)
        : campaign.run({ settings: chosen.settings, id: path.basename(dir), dir }),
    )
    .then((held) => remote?.conclude(held) ?? held);
  const waits = leaveWhenWaiting ? [onlyAsking(live), onlyLimited(live)] : [];
  const ending = await Promise.race([body, live.stopped, ...waits]);
  if (ending === "stopped" || live.scheduler.halted) return live.stopped.then(() => {});
  if (ending === "limited") return live.leave();
  for (const inner of nested) await inner.ended;
  // The campaign may have imported more files as it ran.
  live.diff?.add(provenance(source.workspace, compilerFor(source.codeDir).sources, null).sources);
  await live.finish(ending === "paused" ? ending : recordable(ending, dir));
}

/** Resolves when the run waits for an answer, and for nothing else. */
async function onlyAsking({ stepper, scheduler }: LiveRun): Promise<"paused"> {
  await new Promise<void>((resolve) => {
    stepper.onQuestion = resolve;
  });
  while (!stepper.asking || scheduler.working) await sleep(POLL_MS);
  return "paused";
}

/** Resolves when the run waits at a limit, with nothing under way. */
async function onlyLimited(live: LiveRun): Promise<"limited"> {
  const { stepper, scheduler } = live;
  await new Promise<void>((resolve) => {
    stepper.onLimit = resolve;
  });
  const waiting = (): boolean => !stepper.paused && !scheduler.cancelled && live.budget?.atRest === true;
  do await sleep(POLL_MS);
  while (!waiting() || nested.size > 0);
  return "limited";
}

function recordable(held: Held, dir: string): Held {
  if (held.thrown) return held;
  if (unhandled.size > 0) return { thrown: true, value: [...unhandled.values()][0] };
  try {
    return { thrown: false, value: encode(held.value, { dir, label: "result" }) };
  } catch (error) {
    return { thrown: true, value: error };
  }
}

function uncaught(error: unknown): void {
  if (!run) throw error;
  run.scheduler.abandon(error);
}

/** Takes over this thread: its output, its uncaught errors and its port. */
export function serveRun(sender: RunSender): void {
  send = sender;
  threadState.nested = nested;
  parent = createBirpc<ThreadEvents, ThreadCalls>(calls, {
    post: (message) => parentPort?.postMessage(message),
    on: (listener) => parentPort?.on("message", listener),
    eventNames: ["finished"],
    ...KEEP_ERROR_NAMES,
  });
  process.setSourceMapsEnabled(true);
  installTelemetry();
  sendPrinted(
    parentPort as MessagePort,
    (workerData as { backlog: Int32Array }).backlog,
    () => run?.info.dir,
  );
  process.on("uncaughtException", uncaught);
  process.on("rejectionHandled", (promise) => unhandled.delete(promise));
  process.on("unhandledRejection", (reason, promise) => {
    if ((reason as Error | undefined)?.name === "AbortError") return;
    if (originsOf(reason).length > 0) unhandled.set(promise, reason);
    else uncaught(reason);
  });
}
