/**
 * Python in a run: its interpreter and provenance, and a campaign whose own code is Python.
 *
 * Such a campaign runs in a process of its own, and to the run it is a `Campaign` like any other. That process only
 * runs code: each call in it is made here on the run's own scopes, and each graph has a driver under the one stepper.
 */
import { startPythonEarly } from "../../backends/pool/python-channel.ts";
import { processes } from "../../backends/processes.ts";
import type { SlurmOptions } from "../../backends/slurm/client/options.ts";
import { slurm } from "../../backends/slurm/slurm.ts";
import type { Backend } from "../../flow/backend.ts";
import { messageOf, noteOrigin } from "../../flow/errors.ts";
import { describe } from "../../flow/future.ts";
import { pythonModule } from "../../flow/python.ts";
import type { Scheduler } from "../../flow/scheduler/scheduler.ts";
import type { Held } from "../../flow/scope.ts";
import { VOLATILE_PATHS } from "../../graphs/volatile-paths.ts";
import type { Campaign, SettingsSchema } from "../../loading/campaign.ts";
import type { PythonTarget } from "../../loading/python-target.ts";
import type { JsonSchema } from "../../loading/setting-fields.ts";
import { InputError, isInputError } from "../../system/input-error.ts";
import { decode } from "../../values/decode.ts";
import type { Encoded } from "../../values/encoded.ts";
import { summarizeError } from "../../values/error-summary.ts";
import type { Stepper } from "../stepping/stepper.ts";
import { afterGrace, CampaignProcess } from "./campaign-process.ts";
import { CampaignScopes } from "./campaign-scopes.ts";
import { HostedWorkers } from "./hosted-workers.ts";
import type { ProvenanceNote, RunPython } from "./run-python.ts";

interface Loaded extends Pick<Campaign, "name" | "onChange" | "limits" | "notify"> {
  isGraph: boolean;
  lasting?: string[];
  schema: JsonSchema;
  ignore: string[];
  provenance: ProvenanceNote;
  /** The backends that the tasks of its module ask for. */
  wanted: (string | null)[];
}

type Declared = { name: string; kind: "inline" | "threads" | "processes" | "slurm"; options: object };

export class PythonCampaign {
  private readonly process: CampaignProcess;
  private readonly scopes: CampaignScopes;
  private readonly hosted: HostedWorkers;
  private readonly dropEarlyWorker: (() => void) | undefined;
  private wanted: Loaded["wanted"] = [];

  constructor(
    readonly python: RunPython,
    private readonly target: PythonTarget,
  ) {
    python.setup.campaign = { paths: target.paths };
    python.keepImports(target.module);
    this.process = new CampaignProcess(python.setup, target.module.root, {
      call: (call) => this.scopes.receive(call),
      hosted: (message) => this.hosted.receive(message),
      lost: (error) => {
        // None of this work has failed of itself, so a resume is to run it again.
        noteOrigin(error, ...this.scopes.openCycles, ...this.hosted.running.values());
        this.scopes.lost();
        this.hosted.lost();
      },
    });
    this.scopes = new CampaignScopes(this.process);
    this.hosted = new HostedWorkers(this.process);
    // Beside the campaign's own interpreter, and not after it.
    if (python.seemsToHaveTasks)
      this.dropEarlyWorker = startPythonEarly({
        setup: python.setup,
        root: target.module.root,
        cpus: undefined,
      });
  }

  async load(): Promise<Campaign> {
    const { module, name, exported } = this.target;
    const loaded = await this.beforeRun<Loaded>("load", { module: pythonModule(module), name, exported });
    this.python.heard(loaded.provenance);
    this.wanted = loaded.wanted;
    const runTurns = (turns: unknown[]): Promise<unknown> =>
      this.scopes.run({ run: this.process.scheduler?.run, turns: describe(turns) });
    return {
      ...(loaded.isGraph && { runTurns, lasting: loaded.lasting, requiresOnce: true }),
      name: loaded.name,
      onChange: loaded.onChange,
      limits: loaded.limits,
      notify: loaded.notify,
      compare: { ignore: loaded.isGraph ? VOLATILE_PATHS : loaded.ignore },
      settings: this.settingsOf(loaded),
      run: () => this.scopes.run({ run: this.process.scheduler?.run }),
    };
  }

  /** `settings` are the checked ones, with the defaults that a resume keeps. The campaign then runs with these. */
  async backends(settings: unknown): Promise<Record<string, Backend>> {
    const declared = await this.beforeRun<Declared[]>("backends", { settings: describe(settings) });
    if (!declared.some(({ kind }) => kind === "processes")) this.dropEarlyWorker?.();
    return Object.fromEntries(declared.map((one) => [one.name, this.backendOf(one)]));
  }

  attach(scheduler: Scheduler, stepper: Stepper): void {
    const { process } = this;
    process.scheduler = scheduler;
    stepper.conditions = {
      check: (condition) => process.request("check_condition", { condition }, "send"),
      holds: (condition, { values: state, unset }) =>
        process.request("test_condition", { condition, state, unset }, "send"),
    };
    const code = {
      runtime: "python",
      module: pythonModule(this.target.module),
      name: "",
      ordinal: 0,
    } as const;
    for (const backend of this.wanted)
      scheduler.prepare({ code, body: undefined, backend: backend ?? undefined });
  }

  /**
   * Once the campaign and all its work have ended. A failure that only an asyncio task has seen fails it after all,
   * since its result may lack what that task was to give. Code that is still busy is not waited for.
   */
  async conclude(ending: Held): Promise<Held> {
    if (ending.thrown) return ending;
    return new Promise((resolve) => {
      const clear = afterGrace(() => resolve(ending));
      this.process
        .request("unheeded", {})
        .then(
          () => resolve(ending),
          (value: unknown) => resolve({ thrown: true, value }),
        )
        .finally(clear);
    });
  }

  close(): Promise<void> {
    this.dropEarlyWorker?.();
    return this.process.close();
  }

  /** As much of a zod object as settings need. Its `shape` says that a resume keeps the defaults. */
  private settingsOf({ schema, isGraph }: Loaded): SettingsSchema {
    const safeParseAsync = async (given: unknown): Promise<object> => {
      const { data, issues } = await this.beforeRun<{ data: Encoded; issues: object[] }>("check", {
        given: describe(given),
      });
      return issues.length > 0 ? { error: { issues } } : { data: decode(data) };
    };
    return {
      toJSONSchema: () => schema,
      safeParseAsync,
      ...(!isGraph && { shape: {} }),
    } as unknown as SettingsSchema;
  }

  private backendOf({ name, kind, options }: Declared): Backend {
    try {
      if (kind === "slurm") return slurm(options as SlurmOptions);
      return kind === "processes" ? processes(options) : this.hosted.backend(kind, options);
    } catch (error) {
      const spelt = messageOf(error).replaceAll(/\b[a-z]+[A-Z]\w*/g, (key) =>
        key.replaceAll(/[A-Z]/g, "_$&").toLowerCase(),
      );
      throw new InputError(`The backend "${name}": ${spelt}`);
    }
  }

  /** What goes wrong before there is a run is told in one line, with the user's own place. */
  private async beforeRun<T>(method: string, args: object): Promise<T> {
    try {
      return await this.process.request<T>(method, args);
    } catch (error) {
      if (isInputError(error)) throw error;
      const { name, message, source } = summarizeError(describe(error));
      const place = source ? `${source.file}:${source.line}: ` : "";
      throw new InputError(`${place}${/^(TaskFailed|Error)$/.test(name) ? "" : `${name}: `}${message}`);
    }
  }
}
