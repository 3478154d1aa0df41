// One start of a run whose campaign is Python. The engine is in this process.
import fs from "node:fs";
import path from "node:path";
import { provenance } from "../../engine/loading/provenance.ts";
import { checkSettings } from "../../engine/loading/settings.ts";
import { PythonCampaign } from "../../engine/running/python/python-campaign.ts";
import { RunPython } from "../../engine/running/python/run-python.ts";
import { RunRecord } from "../../engine/store/runs/run-record.ts";
import type { Workspace } from "../workspace.ts";
import { PYTHON_FOLDER } from "./forking-python.ts";
import { liveRunOf, runToEnd, sourceDigest, type Start } from "./start.ts";

const CAMPAIGN = `import os

from lab import Lab
from run_statements import campaign_of

changes = campaign_of(Lab(os.path.dirname(__file__)))
`;
/** The campaign writes it to have the run cancelled. */
const CANCEL_FILE = "cancel";

export const pythonCampaign = (home: Workspace) => `${CAMPAIGN}# ${sourceDigest(home)}\n`;

export function startInPython(command: string): Start {
  return async (home, options) => {
    home.write("campaign.py", pythonCampaign(home));
    const earlierProvenance = options.resume ? new RunRecord(options.resume).run.provenance : undefined;
    const codeDir = fs.mkdtempSync(home.path("code-"));
    const python = new RunPython(home.dir, codeDir, { python: command, earlierProvenance });
    const module = { root: home.dir, name: "campaign" };
    const remote = new PythonCampaign(python, { module, paths: [PYTHON_FOLDER], name: undefined });
    let watcher: fs.FSWatcher | undefined;
    try {
      const campaign = await remote.load();
      const settings = await checkSettings(campaign, { ...options.settings });
      const live = liveRunOf(home, options, {
        file: "campaign.py",
        provenance: provenance(home.dir, new Map(), null),
        backends: await remote.backends(settings),
        python,
      });
      remote.attach(live.scheduler, live.stepper);
      watcher = fs.watch(home.dir, (_, file) => {
        if (file === CANCEL_FILE && !live.scheduler.closed) void live.obey({ type: "cancel" });
      });
      const { dir } = live.info;
      const body = live.scheduler.enter(() => campaign.run({ settings, id: path.basename(dir), dir }));
      return await runToEnd(
        live,
        body.then((held) => remote.conclude(held)),
      );
    } finally {
      watcher?.close();
      await remote.close();
    }
  };
}
