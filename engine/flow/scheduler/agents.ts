import type { CodeRef } from "../events.ts";
import { HOLD_POLL_MS } from "./loops.ts";
import { RootOwner } from "./owner.ts";
import type { Scheduler } from "./scheduler.ts";
import type { ServiceRequest } from "../scope.ts";
import { ServiceWork } from "./service-work.ts";
import type { Identity, Work } from "./work.ts";

/** A run's agents. They belong to the run, wherever they were launched. */
export class Agents {
  readonly owner: RootOwner;
  private readonly byUid = new Map<string, ServiceWork>();
  private readonly backends = new Map<string, string>();
  private hurried = false;
  private closing = false;
  private replay: "behind" | "releasing" | "caught up";

  constructor(
    private readonly scheduler: Scheduler,
    private readonly paused: () => boolean = () => false,
  ) {
    this.owner = new RootOwner(scheduler, "agents", Infinity);
    this.replay = scheduler.past ? "behind" : "caught up";
    this.reviveLater();
  }

  /** No tick starts any more. */
  get loopsEnded(): boolean {
    return this.closing || this.hurried;
  }

  /** No tick may start now. */
  get loopsHeld(): boolean {
    return this.loopsEnded || !this.caughtUp() || this.paused();
  }

  launch(identity: Identity, request: ServiceRequest, dependencies: Work[]): ServiceWork {
    const service = this.byUid.get(identity.uid);
    if (service) return service;
    const created = this.create({ ...identity, owner: this.owner }, request, dependencies);
    created.caller = identity.owner.uid;
    created.invocation.begin();
    if (this.hurried) created.hurry();
    return created;
  }

  /** An agent that was launched inside a finished cycle or task is revived when it is first called. */
  find(uid: string): ServiceWork | undefined {
    const { past } = this.scheduler;
    const recorded = this.byUid.has(uid) ? undefined : past?.service(uid);
    if (!recorded?.agent) return this.byUid.get(uid);
    const { key, name, backend, agent, args, fingerprint, caller, claim, runtime = "node" } = recorded;
    const module = this.scheduler.code.moduleOf(agent.file, runtime);
    const code: CodeRef = { runtime, module, name: agent.name, ordinal: 0 };
    const identity = {
      uid,
      key,
      name,
      owner: this.owner,
      depth: Infinity,
      place: undefined,
      span: undefined,
      fingerprint,
      past: claim,
      claim,
    };
    const request: ServiceRequest = {
      kind: "service",
      name,
      backend,
      code,
      site: "",
      args,
      gpus: agent.gpus,
    };
    const service = this.create(identity, request, []);
    service.caller = caller;
    service.recordedArrivals = recorded.arrivals;
    service.invocation.begin();
    return service;
  }

  backendOf(uid: string): string | undefined {
    return this.backends.get(uid) ?? this.scheduler.past?.service(uid)?.backend;
  }

  /** Gives an agent, if it has been launched, the state that the record now has for it. */
  rollBack(uid: string): void {
    this.byUid.get(uid)?.restore(this.scheduler.past?.service(uid)?.agentState);
  }

  hurry(): void {
    this.hurried = true;
    for (const service of this.byUid.values()) service.hurry();
  }

  /** The latest first, so that an agent's `onShutdown` can still call those it was given. Gives one that failed unseen. */
  async shutDown(): Promise<ServiceWork | undefined> {
    this.closing = true;
    // First, since a tick may call any agent.
    await Promise.all([...this.byUid.values()].map(({ loops }) => loops.finish()));
    const ended = new Set<ServiceWork>();
    const latest = (): ServiceWork | undefined => [...this.byUid.values()].findLast((one) => !ended.has(one));
    for (let next = latest(); next; next = latest()) {
      ended.add(next);
      await next.shutDown();
    }
    return [...ended].find((service) => service.state === "failed" && !service.result.observed);
  }

  private caughtUp(): boolean {
    const { past, settlement } = this.scheduler;
    if (this.replay === "behind" && past?.caughtUp) {
      this.replay = "releasing";
      settlement.add(() => {
        this.replay = "caught up";
      });
    }
    return this.replay === "caught up";
  }

  /** An agent with loops cannot wait for its first call to be revived. */
  private reviveLater(): void {
    const { past } = this.scheduler;
    if (!past?.dormantAgents()) return;
    setTimeout(() => {
      if (!this.loopsHeld) for (const uid of past.dormantAgents() ?? []) this.find(uid);
      if (!this.loopsEnded) this.reviveLater();
    }, HOLD_POLL_MS).unref();
  }

  private create(identity: Identity, request: ServiceRequest, dependencies: Work[]): ServiceWork {
    const service = new ServiceWork(identity, request, dependencies);
    service.agentState = this.scheduler.past?.service(service.uid)?.agentState;
    this.byUid.set(service.uid, service);
    this.backends.set(service.uid, request.backend ?? this.scheduler.backends.first);
    return service;
  }
}
