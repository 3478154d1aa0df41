import { messageOf } from "../../flow/errors.ts";
import { describe } from "../../flow/future.ts";
import { EditRefused } from "../../graphs/driver.ts";
import type {
  AppliedEdit,
  CycleContext,
  CycleListener,
  DrawnGraph,
  EditRequest,
  GraphDriver,
  Invocation,
  InvocationEnd,
  Saved,
  StepStart,
  ThreadValues,
} from "../../graphs/driver.ts";
import { edgesOf, type Hop } from "../../graphs/edges.ts";
import type { EditSource, SendLike } from "../../graphs/edits/edit-facts.ts";
import { planEdit, type EditPlan } from "../../graphs/edits/edit-plan.ts";
import { mergeRoutes, type Route } from "../../store/journal/routes.ts";
import { copy, decode } from "../../values/decode.ts";
import { encode } from "../../values/encode.ts";
import type { Encoded } from "../../values/encoded.ts";
import { digest } from "../../values/hash.ts";
import { verbatim } from "../../values/python-origins.ts";
import type { Fields } from "../../values/state-updates.ts";
import type { CampaignProcess } from "./campaign-process.ts";
import type { DriverMessage } from "./messages.ts";
import { RemoteSaves, type SentCheckpoint, type SentWrites } from "./remote-saves.ts";

export interface DriverScopes {
  /** Opens a scope of the cycle, and gives its number. */
  enter(): number;
  close(): void;
}

/** What Python knows of the step that is to be edited. `planEdit` says what each part means. */
interface RemoteFacts {
  values: Encoded;
  before: Encoded;
  after: Encoded;
  sources: { route: Route | null; sends: Encoded; chosen: string[]; shared: string[] }[];
  untracked: string[];
  sendsEdited: boolean;
  hasTriggers: boolean;
  answered: boolean;
  begun: string[];
  subgraphCopy?: { node: string; key: string };
}

/** The engine's half of the driver of LangGraph in Python: python/flowscope/_langgraph has the other. */
export class RemoteDriver implements GraphDriver {
  private readonly plans: (EditPlan & { values: Encoded })[] = [];
  private readonly saves = new RemoteSaves();
  private drawing: DrawnGraph | undefined;
  private rejectInvocation: ((reason: unknown) => void) | undefined;

  constructor(
    private readonly process: CampaignProcess,
    private readonly cycle: number,
    private readonly context: CycleContext,
    private readonly scopes: DriverScopes,
  ) {}

  async draw(): Promise<DrawnGraph> {
    const { uid, number, thread, threadPrefix: prefix } = this.context;
    const { keys, ...content } = await this.ask<Omit<DrawnGraph, "id">>("draw", {
      uid,
      number,
      thread,
      prefix,
    });
    this.drawing = { id: digest(JSON.stringify(content)), ...content, keys };
    return this.drawing;
  }

  async restore(saved: Saved[]): Promise<string | undefined> {
    return saved.length > 0
      ? ((await this.ask<string | null>("restore", { saved })) ?? undefined)
      : undefined;
  }

  async invoke(invocation: Invocation): Promise<InvocationEnd> {
    const end = await new Promise<InvocationEnd>((resolve, reject) => {
      this.rejectInvocation = reject;
      this.ask<InvocationEnd>("invoke", { ...invocation, scope: this.scopes.enter() }).then(resolve, reject);
    });
    return end.status === "done" ? { status: "done", output: verbatim(end.output as Encoded) } : end;
  }

  abort(reason: unknown): void {
    this.ask("abort", {}).catch(() => {});
    this.rejectInvocation?.(reason);
  }

  async planEdit({ changes, step, stepBefore }: EditRequest): Promise<number> {
    const { dir } = this.context;
    const read = <T>(value: Encoded): T => decode(value, { dir }) as T;
    const facts = await this.ask<RemoteFacts>("examine_edit", { changes }).catch((error: unknown) => {
      throw new EditRefused(messageOf(error));
    });
    const sources = facts.sources.map(({ route, sends, chosen, shared }, source): EditSource => ({
      route: route ? { ...route, step: stepBefore } : undefined,
      sends: read(sends),
      chosen,
      routersKnown: true,
      isShared: (key) => shared.includes(key),
      ask: async (edits) => {
        const args = {
          source,
          edits_made: describe(edits, dir),
          step: stepBefore,
          scope: this.scopes.enter(),
        };
        const asked = await this.ask<{ sends: Encoded; chosen: string[] }>("ask_routers", args);
        return { sends: read(asked.sends), chosen: asked.chosen };
      },
    }));
    // A copy by the codec still knows what each part of it was in Python.
    const withField = (send: SendLike, key: string, value: unknown): SendLike => {
      const made = copy(send, { dir });
      (made.args as Fields)[key] = value;
      return made;
    };
    const [before, after] = [read<Fields>(facts.before), read<Fields>(facts.after)];
    const keys = Object.keys(read<Fields>(facts.values));
    const plan = await planEdit({ ...facts, step, keys, sources, before, after, dir, withField });
    return this.plans.push({ ...plan, values: facts.values }) - 1;
  }

  async applyEdit(plan: number): Promise<AppliedEdit> {
    const { values, sends, notes } = this.plans[plan] as RemoteDriver["plans"][number];
    const args = { values, sends: sends && encode(sends, { dir: this.context.dir }) };
    const { checkpoint, start } = await this.ask<Pick<AppliedEdit, "checkpoint" | "start">>(
      "apply_edit",
      args,
    );
    return { checkpoint, values, notes, start: merged(start) };
  }

  threadValues(): Promise<ThreadValues> {
    return this.ask("thread_values", {});
  }

  close(): void {
    this.scopes.close();
  }

  receive(message: DriverMessage): void {
    const { listener } = this.context;
    if (message.t === "admit") {
      const when = message.direct ? "send" : "enqueue";
      for (const node of message.nodes)
        void listener
          .nodeStarting(node)
          .then((admission) => this.process[when]({ t: "admission", node: node.id, ...admission }));
    } else if (message.name === "stepStarting") {
      listener.stepStarting(merged(message.args[0] as StepStart));
    } else if (message.name === "writesSaved") {
      const [value, hop] = message.args as [SentWrites, Hop | null];
      listener.writesSaved(this.saves.writes(value), hop && this.drawing ? edgesOf(this.drawing, hop) : []);
    } else if (message.name === "checkpointSaved") {
      listener.checkpointSaved(...this.saves.checkpoint(...(message.args as SentCheckpoint)));
    } else {
      (listener[message.name as keyof CycleListener] as (...args: unknown[]) => void)(...message.args);
    }
  }

  private ask<T>(method: string, args: object): Promise<T> {
    return this.process.request("driver", { cycle: this.cycle, method, args });
  }
}

function merged(start: StepStart): StepStart {
  return { ...start, routes: mergeRoutes(start.routes) };
}
