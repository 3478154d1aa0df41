import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { temporaryWorkspace, writeFile } from "../store/disk/fixtures/journals.ts";
import { findCampaignFiles } from "./discovery.ts";

test("campaigns are found by name or by content, and nothing else is", async () => {
  const workspace = temporaryWorkspace();
  const source = 'import { campaign } from "flowscope";\nexport default campaign({});';
  for (const name of [
    "deep/er/search.mjs",
    "search.test.ts",
    "node_modules/a/campaign.ts",
    ".flowscope/campaign.ts",
  ]) {
    writeFile(workspace, name, source);
  }
  writeFile(workspace, "half written/campaign.ts", "const = ;");
  writeFile(workspace, "tasks.ts", 'import { task } from "flowscope";');
  fs.symlinkSync(workspace, path.join(workspace, "loop"));
  expect(await findCampaignFiles(workspace)).toEqual(["deep/er/search.mjs", "half written/campaign.ts"]);
});
