// One agent, reached from a block and from tasks on two backends, all through the same handle.
import { Agent, block, campaign, launch, processes, task, threads, type Handle } from "flowscope";

export class Counter extends Agent<{ count: number }> {
  override state = { count: 0 };

  increment(by: number): void {
    this.state.count += by;
  }

  read(): number {
    return this.state.count;
  }
}

const add = task({ name: "add" }, (counter: Handle<Counter>, by: number) => counter.increment(by));

const read = block("read", (counter: Handle<Counter>) => counter.read());

export default campaign({
  name: "academy-counter",
  backends: { threads: threads({ workers: 1 }), processes: processes({ workers: 1 }) },
  async run() {
    const counter = await launch(Counter, { backend: "threads" });
    const before = await read(counter);
    await Promise.all([
      add.with({ backend: "threads" })(counter, 1),
      add.with({ backend: "processes" })(counter, 2),
    ]);
    return { before, after: await read(counter) };
  },
});
