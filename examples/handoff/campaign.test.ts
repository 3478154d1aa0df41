import { expect, test } from "vitest";
import { example, workspace } from "../../test/workspace.ts";

test.each(["flowgentic", "direct"])(
  "the researcher gets exactly the description: %s",
  async (integration) => {
    const text = 'Look near "2.75" {é}.';
    const flags = ["--integration", integration, "--description", text];
    const { result } = await workspace().json("run", example("handoff"), ...flags);
    expect(result).toEqual({ received: { annotation: [text], zod: [text] } });
  },
);
