// Measures a workspace's runs once. A run may have a million files, on a slow disk, so the host's thread never does.
import { parentPort, workerData } from "node:worker_threads";
import { RunSizes } from "../runs/run-sizes.ts";
import { runIds } from "../runs/workspace.ts";

const workspace = workerData as string;
const sizes = new RunSizes(workspace);
for (const id of runIds(workspace)) parentPort?.postMessage([id, sizes.of(id)]);
sizes.save();
