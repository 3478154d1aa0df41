import { campaign, threads } from "flowscope";
import { pause } from "./tasks.mjs";

/** One task after another, of lengths that keep in step with no timer. */
export default campaign({
  name: "ticks",
  backends: { pool: threads({ workers: 1 }) },
  async run() {
    for (let tick = 0; tick < 60; tick++) await pause(150 + ((tick * 37) % 100));
  },
});
