import type { ReadyTask, Runner, Slot } from "../../flow/backend.ts";
import type { GpuHold, GpuQueue, GpuRequest } from "../gpus/gpu-queue.ts";
import { refuse } from "./unstarted.ts";

/** One executor's tasks that ask for GPUs. One that must wait steps out of its queue, so that the others go on. */
export class GpuTasks {
  private readonly requests = new WeakMap<ReadyTask, GpuRequest>();

  /** `putBack` returns a task to the head of that queue. */
  constructor(
    private readonly queue: GpuQueue,
    private readonly putBack: (task: ReadyTask) => void,
  ) {}

  /** For a task that has been given its slots. Unless it is dispatched, they are given up. */
  start(task: ReadyTask, gpus: number, slot: Slot, runner: Runner): void {
    const { queue } = this;
    const request = this.requests.get(task) ?? {
      gpus,
      depth: task.depth,
      isAgent: false,
      cancelled: () => task.cancelled,
      wake: () => this.putBack(task),
    };
    this.requests.set(task, request);
    if (!queue.isTurnOf(request)) return slot.release();
    if (task.detained()) {
      queue.leave(request);
      return slot.release();
    }
    const job = task.nextJob();
    const hold = queue.take(request);
    if (typeof hold === "string")
      return task.dispatch(job, slot, {
        run: (_, listener) => refuse(listener, `Task "${job.name}" ${hold}`),
      });
    task.dispatch({ ...job, gpus: hold.grant }, new GpuSlot(slot, hold, queue), runner);
  }
}

/** An attempt's slots with its devices, which are lent and released together. */
class GpuSlot implements Slot {
  readonly lane: number | undefined;
  readonly cpus: number;
  private awaited = 0;
  private released = false;

  constructor(
    private readonly slot: Slot,
    private readonly hold: GpuHold,
    private readonly queue: GpuQueue,
  ) {
    this.lane = slot.lane;
    this.cpus = slot.cpus;
  }

  wait(): void {
    this.awaited++;
    this.slot.wait();
    this.queue.lend(this.hold);
  }

  /** The devices first: their borrower may need the slots to finish. */
  resume(deliver: () => void): void {
    this.awaited--;
    if (this.awaited > 0 || this.released) this.slot.resume(deliver);
    else this.queue.reclaim(this.hold, () => this.slot.resume(deliver));
  }

  release(): void {
    this.released = true;
    this.queue.release(this.hold);
    this.slot.release();
  }
}
