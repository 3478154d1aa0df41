import { expect, test } from "vitest";
import { example, workspace } from "../../test/workspace.ts";

test.each(["flowgentic", "direct"])("the model's call is one task on compute: %s", async (integration) => {
  const space = workspace();
  const { result } = await space.json(
    "run",
    example("tool-selection"),
    "--integration",
    integration,
    "--x",
    "0",
  );
  expect(result.messages).toMatchObject([
    { type: "human" },
    { type: "ai", calls: ["run_simulation"] },
    { type: "tool", text: '{"x":0,"value":7.5645}' },
    { type: "ai", text: expect.stringContaining("7.5645") },
  ]);
  const tasks = (await space.json("show", "last")).components.filter(({ kind }: any) => kind === "task");
  expect(tasks).toMatchObject([{ name: "run_simulation", backend: "compute", attempts: 1 }]);
});
