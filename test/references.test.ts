import { expect, test } from "vitest";
import { apiReference, cliReference } from "./references.ts";

test("the reference pages match the source; if not, run: npm run references", async () => {
  await expect(await cliReference()).toMatchFileSnapshot("../docs/cli.md");
  await expect(await apiReference()).toMatchFileSnapshot("../docs/api.md");
});
