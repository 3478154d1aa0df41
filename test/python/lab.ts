import { workspace } from "../workspace.ts";
import { testPython } from "./interpreter.ts";

interface Lab {
  /** The body of the campaign's `run`, in which `py("name")` is the function of that name in sim.py. */
  run: string;
  top?: string;
  backends?: string;
  files: Record<string, string>;
}

/** A workspace with a TypeScript campaign that calls Python. Python runs in processes on `threads` too. */
export function lab({ run, top = "", backends = "{ compute: threads({ workers: 2 }) }", files }: Lab) {
  const space = workspace({
    ...files,
    "campaign.ts": `
      import fs from "node:fs";
      import { setTimeout as sleep } from "node:timers/promises";
      import { Agent, campaign, command, file, inline, launch, processes, pythonAgent, pythonTask, slurm, task, threads } from "flowscope";
      const py = (name, options = {}) => pythonTask({ name, ...options }, "./sim.py:" + name);
      const raised = async (flag) => { while (!fs.existsSync(flag)) await sleep(10); };
      const failure = (work) => work.then(() => null, ({ name, code, message }) => ({ name, code, message }));
      ${top}
      export default campaign({ name: "lab", backends: () => (${backends}), async run() { ${run} } });`,
  });
  const words = ["run", "campaign.ts", "--python", testPython];
  return {
    space,
    start: (...more: string[]) => space.start([...words, ...more]),
    outcome: () => space.json(...words),
    /** Throws the run's error, if it has one. */
    result: async () => {
      const { result, error } = await space.json(...words);
      if (error) throw new Error(JSON.stringify(error, null, 2));
      return result;
    },
  };
}

/** Python source, from a template that is indented as the test is. */
export function python(parts: TemplateStringsArray, ...values: string[]) {
  const text = String.raw(parts, ...values).replace(/^\n/, "");
  return text.replaceAll(new RegExp(`^${/^ */.exec(text)![0]}`, "gm"), "").trimEnd() + "\n";
}
