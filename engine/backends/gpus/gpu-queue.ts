/**
 * Who has which GPU. A task has its devices for one attempt, and an agent for its life. They wait for them as tasks do
 * for slots: the deepest first, then in order, and a task that waits for work of its own lends them to deeper tasks.
 *
 * Nobody holds a slot while waiting for devices, nor devices while waiting for a slot to start in, so nesting cannot
 * deadlock. What could never fit is refused.
 */
import type { GpuGrant } from "../../flow/backend.ts";
import { warnRun } from "../os/output-capture.ts";

/** Ten tenths are a whole device. */
const WHOLE = 1 + 1e-9;

export interface GpuRequest {
  /** Below 1, a share of one device. Above, rounded up. */
  readonly gpus: number;
  /** Infinity for an agent. */
  readonly depth: number;
  readonly isAgent: boolean;
  cancelled(): boolean;
  /** Its turn has come, and it is to ask again. */
  wake(): void;
}

/** The devices that one attempt or agent has. */
export interface GpuHold {
  readonly grant: GpuGrant;
  readonly share: number;
  readonly depth: number;
  /** It stays until the run ends. */
  permanent: boolean;
  lent: boolean;
  /** Set while it waits to have its lent devices back. */
  resume?: (() => void) | undefined;
}

export class GpuQueue {
  private known: string[][] | undefined;
  private readonly holds = new Set<GpuHold>();
  /** By depth, each in order of arrival. */
  private readonly waiting = new Map<number, Set<GpuRequest>>();
  private readonly woken = new WeakSet<GpuRequest>();
  private readonly warnings = new Set<string>();

  /** `find` gives each host's devices, and is called when they are first wanted. `whyNone` begins a sentence. */
  constructor(
    private readonly find: () => string[][],
    private readonly whyNone: string,
  ) {}

  /** False where no device is known. Work that asks for some then runs as if it had not, as on a laptop. */
  divides(): boolean {
    if (this.hosts.some((devices) => devices.length > 0)) return true;
    this.warnOnce(`${this.whyNone}, so work that asks for gpus runs without devices of its own.`);
    return false;
  }

  warnOnce(message: string): void {
    if (!this.warnings.has(message)) warnRun(message);
    this.warnings.add(message);
  }

  /** Whether it may `take` now. If not, it has joined the queue and will be woken. */
  isTurnOf(request: GpuRequest): boolean {
    const level = this.waiting.get(request.depth) ?? new Set();
    this.waiting.set(request.depth, level.add(request));
    this.woken.delete(request);
    return this.first() === request && this.isDecided(request);
  }

  /** For one whose turn it is. If it can never fit, gives why, as the rest of a sentence that starts with its name. */
  take(request: GpuRequest): GpuHold | string {
    const { gpus, depth, isAgent } = request;
    const grant = this.available(request);
    const hold = grant && { grant, depth, share: Math.min(gpus, 1), permanent: isAgent, lent: false };
    if (hold) this.holds.add(hold);
    this.leave(request);
    return hold ?? this.objection(gpus);
  }

  leave(request: GpuRequest): void {
    this.waiting.get(request.depth)?.delete(request);
    this.advance();
  }

  lend(hold: GpuHold): void {
    hold.lent = true;
    this.resume(hold);
    this.advance();
  }

  /** `resume` is called once no borrower is using its devices, or when they are lent again or released. */
  reclaim(hold: GpuHold, resume: () => void): void {
    hold.resume = resume;
    this.advance();
  }

  release(hold: GpuHold): void {
    this.holds.delete(hold);
    this.resume(hold);
    this.advance();
  }

  /** Lets go on whoever can. */
  advance(): void {
    for (const hold of this.holds) {
      if (!hold.resume || !this.isBack(hold)) continue;
      hold.lent = false;
      this.resume(hold);
    }
    const next = this.first();
    if (!next || this.woken.has(next) || !this.isDecided(next)) return;
    this.woken.add(next);
    next.wake();
  }

  private get hosts(): string[][] {
    this.known ??= this.find();
    return this.known;
  }

  private resume(hold: GpuHold): void {
    const { resume } = hold;
    hold.resume = undefined;
    resume?.();
  }

  /** An agent that has borrowed a device never gives it back, so it is not waited for. */
  private isBack({ grant: { host, devices }, share }: GpuHold): boolean {
    const inUse = (other: GpuHold): boolean => !other.lent && !other.permanent;
    return devices.every((device) => this.load(host, device, inUse) + share <= WHOLE);
  }

  private first(): GpuRequest | undefined {
    for (const [, level] of [...this.waiting].sort(([a], [b]) => b - a)) {
      for (const request of level) {
        if (!request.cancelled()) return request;
        level.delete(request);
      }
    }
    return undefined;
  }

  /** It fits now, or it never will. */
  private isDecided(request: GpuRequest): boolean {
    return this.available(request) !== undefined || !this.choose(request, ({ permanent }) => permanent);
  }

  private available(request: GpuRequest): GpuGrant | undefined {
    const lendsTo = ({ lent, resume, depth }: GpuHold): boolean =>
      lent && !resume && (depth < request.depth || request.depth === Infinity);
    return this.choose(request, () => true) ?? this.choose(request, (hold) => !lendsTo(hold));
  }

  /** Devices of one host that have room beside the holds that `count`, on the host with the most room. */
  private choose({ gpus, isAgent }: GpuRequest, count: (hold: GpuHold) => boolean): GpuGrant | undefined {
    const wanted = Math.ceil(gpus);
    const offers = this.hosts.map((devices, host) => {
      const loads = devices.map((device) => ({ device, load: this.load(host, device, count) }));
      const open = loads.filter(({ load }) => load + Math.min(gpus, 1) <= WHOLE);
      // Tasks' shares spread out for speed. Agents' are packed, or they would keep every device from being whole.
      open.sort((a, b) => (isAgent ? b.load - a.load : a.load - b.load));
      const room = open.reduce((sum, { load }) => sum + 1 - load, 0);
      return { host, room, devices: open.slice(0, wanted).map(({ device }) => device) };
    });
    const fitting = offers.filter(({ devices }) => devices.length === wanted);
    const [best] = fitting.sort((a, b) => (isAgent ? a.room - b.room : b.room - a.room));
    return best && { host: best.host, devices: best.devices };
  }

  private load(host: number, device: string, count: (hold: GpuHold) => boolean): number {
    let sum = 0;
    for (const hold of this.holds)
      if (hold.grant.host === host && hold.grant.devices.includes(device) && count(hold)) sum += hold.share;
    return sum;
  }

  private objection(gpus: number): string {
    const most = Math.max(...this.hosts.map((devices) => devices.length));
    return gpus > most
      ? `asks for gpus: ${gpus}, and the run has ${most} on one machine. Ask for fewer, or give the run more in CUDA_VISIBLE_DEVICES.`
      : `asks for gpus: ${gpus}, and agents, which keep theirs until the run ends, leave too few of the ${most} on a machine. Ask for fewer, or for a share such as 0.5 in both.`;
  }
}
