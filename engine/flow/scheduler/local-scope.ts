import { blockCall, callOf } from "../../identity/keys/call.ts";
import type { Call } from "../call.ts";
import { fingerprintText, stemOf } from "../../identity/keys/fingerprint.ts";
import type { Encoded } from "../../values/encoded.ts";
import { ActionWork } from "./action-work.ts";
import { BlockWork } from "./block-work.ts";
import type { Slot } from "../backend.ts";
import { AbortError } from "../errors.ts";
import type { Place, WorkKind } from "../events.ts";
import { asyncContext, type AsyncContext } from "../async-context.ts";
import { describe, unpack } from "../future.ts";
import { KeyCounts } from "./key-counts.ts";
import type { Owner } from "./owner.ts";
import { Refused } from "./refused.ts";
import type { Scheduler } from "./scheduler.ts";
import type { Note, Outcome, Request, RunInfo, Scope, ServiceRequest, Ticket } from "../scope.ts";
import { TaskWork } from "./task-work.ts";
import { parseUid } from "../uid.ts";
import { Work, type Identity } from "./work.ts";

interface ScopeOptions {
  /** What the owner lends while it waits. */
  slot?: Slot | undefined;
  /** Inside a graph, says which node is running the calling code. */
  locate?: (() => Place | undefined) | undefined;
  /** Takes what is started after a block has ended. */
  outer?: LocalScope | undefined;
}

/** One run through an owner's code. It gives each call the key by which a later run through finds it again. */
export class LocalScope implements Scope {
  readonly scheduler: Scheduler;
  readonly run: RunInfo;
  readonly uid: string | null;
  private counts: KeyCounts | undefined;
  /** Work that had ended in an earlier run through a node. */
  private repeated: Set<Work> | undefined;
  private closed = false;

  constructor(
    readonly owner: Owner,
    private readonly options: ScopeOptions = {},
  ) {
    this.scheduler = owner.scheduler;
    this.run = this.scheduler.run;
    this.uid = owner.uid;
  }

  /** The attempt is over. Code of it that runs on can start nothing. */
  close(): void {
    this.closed = true;
  }

  submit(request: Request, tickets: Ticket[]): Ticket {
    const outer = this.successor();
    if (outer) return outer.submit(request, tickets);
    const { owner, scheduler } = this;
    // A script may call an agent between two `flow.run`s.
    const between = request.kind === "action" && owner.uid === null && !scheduler.closed;
    if (this.over && !between) return this.tooLate(request.name);
    if (!tickets.every((ticket) => ticket instanceof Work)) return this.tooLate(request.name);
    const dependencies = tickets;
    if (owner instanceof TaskWork || owner instanceof ActionWork) owner.children.known ??= new Map();
    return this.identify(callOf(request, dependencies), request.span, (identity) => {
      if (request.kind === "service") return scheduler.agents.launch(identity, request, dependencies);
      const work =
        request.kind === "task"
          ? new TaskWork(identity, request, dependencies)
          : new ActionWork(identity, request, dependencies);
      owner.children.add(work);
      work.invocation.begin();
      return work;
    });
  }

  async launch(request: ServiceRequest, dependencies: Ticket[]): Promise<string> {
    const service = this.submit(request, dependencies);
    if (service instanceof Work && !service.ended) return service.uid;
    const outcome = await new Promise<Outcome>((resolve) => this.watch(service, resolve));
    throw unpack(outcome, service.uid, this.run.dir).value;
  }

  block(name: string, shown: unknown[], body: () => unknown, ambient: AsyncContext): Ticket {
    const outer = this.successor();
    if (outer) return outer.block(name, shown, body, ambient);
    if (this.over) return this.tooLate(name);
    const args = describe(shown, this.run.dir);
    return this.identify(blockCall(name, args), ambient.trace?.span, (identity, earlier) => {
      const work = new BlockWork("block", identity, args);
      this.owner.children.add(work);
      if (this.owner.children.known) work.children.known = earlier?.children.known ?? new Map();
      const scope = new LocalScope(work, { ...this.options, outer: this });
      work.begin(() => asyncContext.run({ scope, task: ambient.task }, body));
      return work;
    });
  }

  /** `body` makes the scopes that it runs in, one for each time that it enters the graph. */
  cycle(call: Call, body: (cycle: BlockWork) => unknown): Ticket {
    const outer = this.successor();
    if (outer) return outer.cycle(call, body);
    if (this.over) return this.tooLate(call.name);
    return this.identify(call, asyncContext.getStore()?.trace?.span, (identity) => {
      const place = { cycle: parseUid(identity.uid).number - 1 };
      const work = new BlockWork("cycle", { ...identity, place }, call.args);
      this.owner.children.add(work);
      work.children.known = new Map();
      work.begin(() => body(work));
      return work;
    });
  }

  watch(ticket: Ticket, listener: (outcome: Outcome) => void): void {
    if (ticket instanceof Refused) return listener(ticket.outcome);
    const work = ticket as Work;
    const { slot } = this.options;
    const { turn } = work.result;
    // In the order of the first time, so that a race in a node that runs again has the same winner.
    if (turn && this.repeated?.has(work))
      return this.scheduler.settlement.replay(turn, () => work.watch(listener));
    // A block is this very code going on, so waiting for one frees nothing.
    if (!slot || work.outcome || work.kind === "block") return work.watch(listener);
    slot.wait();
    work.watch((outcome) => slot.resume(() => listener(outcome)));
  }

  metric(name: string, value: Encoded, step: number | undefined): void {
    const place = this.place();
    this.scheduler.cache?.measured(this.owner, name, value, step);
    // What a failed attempt measured is a point of its own; what a cut-short one measured is measured again.
    const attempt = this.owner instanceof Work ? this.owner.record.failures : 0;
    const key = this.noteKey(`metric ${attempt} ${name}`, place);
    this.scheduler.metrics.add({ key, name, value, place, owner: this.uid ?? undefined }, step);
  }

  note(note: Note): void {
    this.scheduler.recorder.note(note, this.uid, this.place());
  }

  stableId(label: string): string | undefined {
    const replayed = !(this.owner instanceof Work) || this.owner instanceof BlockWork;
    return replayed ? this.noteKey(label, this.place()) : undefined;
  }

  private get over(): boolean {
    return this.closed || this.owner.ended || this.scheduler.closed;
  }

  /** The scope that takes calls in its place, once its block has ended. */
  private successor(): LocalScope | undefined {
    return this.owner.ended && !this.owner.cancelled ? this.options.outer : undefined;
  }

  private place(): Place | undefined {
    return this.options.locate?.() ?? this.owner.place;
  }

  private keyFor(label: string, place: Place | undefined, ownerKey = this.owner.key): string {
    const stem = stemOf(ownerKey, place?.path, label);
    this.counts ??= new KeyCounts();
    const earlier = this.counts.add(stem);
    return earlier === 0 ? stem : `${stem}#${earlier}`;
  }

  /** Work that has the key of other recorded work must not write over that one's metrics and decisions. */
  private noteKey(label: string, place: Place | undefined): string {
    const { key, uid, claim } = this.owner;
    return this.keyFor(label, place, claim?.sharesKey ? `${key} ${uid}` : key);
  }

  /** Gives the work that an earlier run through this code started, if it stands, and else what `start` makes. */
  private identify(
    call: Call,
    span: string | undefined,
    start: (identity: Identity, earlier: Work | undefined) => Work,
  ): Work {
    const { owner, scheduler } = this;
    const { kind, name, label, fingerprint } = call;
    const place = this.place();
    const key = this.keyFor(label, place);
    // A block runs again whatever it is given, and must find what it started.
    const exact = owner.children.known && fingerprint && kind !== "block";
    const knownAs = exact ? this.keyFor(`${label}\n${fingerprintText(fingerprint)}`, place) : key;
    const earlier = owner.children.known?.get(knownAs);
    if (earlier && this.stands(earlier)) {
      if (earlier.result.turn && this.options.locate) {
        this.repeated ??= new Set();
        this.repeated.add(earlier);
      }
      return earlier;
    }
    const claim = earlier ? earlier.claim : owner.claim?.match(call, key, place);
    if (earlier?.record.reused) claim?.decline();
    const past = earlier
      ? {
          uid: earlier.uid,
          executions: earlier.record.executions,
          failures: earlier.record.failures,
          spent: 0,
        }
      : claim;
    const uid = past?.uid ?? scheduler.nextUid(kind);
    const identity = {
      uid,
      key: (earlier ?? claim)?.key ?? key,
      name,
      owner,
      depth: depthOf(kind, owner),
      place,
      span,
      fingerprint,
      past,
      claim,
    };
    const work = start(identity, earlier);
    owner.children.known?.set(knownAs, work);
    scheduler.cache?.called(owner, work);
    return work;
  }

  /** A node that runs again after a question meets the failures that it met before, or it would ask another. */
  private stands(work: Work): boolean {
    if (work.stands) return true;
    const inNode = this.options.locate !== undefined;
    return inNode && work.state === "failed" && work.kind !== "block" && !work.result.forgotten;
  }

  private tooLate(name: string): Ticket {
    if (this.owner.cancelled && !this.scheduler.closed)
      return new Refused("cancelled", this.owner.abortError());
    const ended = this.scheduler.closed ? "its run had shut down" : "the code that called it had ended";
    const message = `${name} was called after ${ended}. Await it before then.`;
    return new Refused("failed", this.scheduler.closed ? new Error(message) : new AbortError(message));
  }
}

function depthOf(kind: WorkKind, owner: Owner): number {
  if (kind === "service" || kind === "action") return Infinity;
  return kind === "task" ? owner.depth + 1 : owner.depth;
}
