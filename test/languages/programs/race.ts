import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { block, campaign, task, threads } from "flowscope";

const walk = task({ name: "walk" }, async (path: string) => {
  fs.appendFileSync("log", `${path}\n`);
  await sleep(Math.random() * 8);
  return path;
});

const twice = block("twice", async (path: string) => walk(`${await walk(path)}+`));

// Each call's argument is the order in which all before it ended, so any other order is other work.
export default campaign({
  name: "race",
  backends: { compute: threads({ workers: 4 }) },
  async run() {
    const running = new Map<number, Promise<number>>();
    let order = "";
    for (let n = 0; n < 30 || running.size > 0;) {
      for (; n < 30 && running.size < 4; n++) {
        const own = n;
        running.set(
          own,
          (n % 3 ? walk : twice)(`${order}/${n}`).then(() => own),
        );
      }
      const first = await Promise.race(running.values());
      running.delete(first);
      order += ` ${first}`;
    }
    return order;
  },
});
