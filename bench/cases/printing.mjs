import { campaign, inline } from "flowscope";
import { z } from "zod";

export default campaign({
  name: "printing",
  settings: z.object({ lines: z.number() }),
  backends: { here: inline() },
  run({ settings: { lines } }) {
    for (let line = 0; line < lines; line++) console.log(String(line).padEnd(399, "."));
    return { peakMb: 0 };
  },
});
