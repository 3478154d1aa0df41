import { campaign, openRun, threads } from "flowscope";
import { pause, warmUp } from "./tasks.mjs";

export default campaign({
  name: "mixed",
  backends: { pool: threads({ workers: 4 }) },
  async run({ id }) {
    await warmUp(4);
    // One function for both, so that nothing tells the long calls from the short ones beforehand.
    await Promise.all(Array.from({ length: 2000 }, (_, i) => pause(i % 600 === 500 ? 1000 : 0)));
    const rows = (await openRun(id)).components().filter(({ name }) => name === "pause");
    const [long, short] = [1000, 0].map((ms) => rows.filter(({ args }) => args[0] === ms));
    const firstLongEnd = Math.min(...long.map(({ finished }) => finished));
    return {
      behind: short.filter(({ started }) => started >= firstLongEnd).length,
      ms: Math.max(...short.map(({ finished }) => finished)) - rows[0].submitted,
    };
  },
});
