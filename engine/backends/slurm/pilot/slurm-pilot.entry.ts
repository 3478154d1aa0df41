// The entry point of a pilot's one step on each node. It starts that node's workers, and relays their messages over srun's streams.
import os from "node:os";
import readline from "node:readline";
import { parseDevices } from "../../gpus/devices.ts";
import type { Channel, ChannelEvents } from "../../pool/channel.ts";
import { spawnOnGpus, spawnProcess } from "../../pool/process-channel.ts";
import { versionMismatch } from "../../protocol/messages.ts";
import { spawnPython } from "../../pool/python-channel.ts";
import { fromLine, toLine } from "./lines.ts";
import type { FromNode, ToNode } from "./node-link.ts";

const OF_THE_JOB =
  /^SLURM_(CONF|JOB_(?!NUM_NODES|NODELIST|CPUS)|JOBID|CLUSTER_NAME|WORKING_CLUSTER|SUBMIT_|JWT)/;

const [cpus, version] = process.argv.slice(2);
const mismatch = versionMismatch("The run", version && Number(version), "its pilot");
if (mismatch !== undefined) {
  console.error(mismatch);
  process.exit(1);
}

const node = process.env.SLURMD_NODENAME ?? os.hostname();
const workers = new Map<number, Channel>();
const send = (message: FromNode): boolean => process.stdout.write(toLine(message));

// A task's srun or MPI library must see the allocation, and not take itself for a part of this step.
for (const name of Object.keys(process.env)) {
  if (name.startsWith("SLURM_") && !OF_THE_JOB.test(name)) delete process.env[name];
}
Object.assign(process.env, {
  // A task's step takes only the CPUs that it asks for and reserves no memory, so that several run at once.
  SLURM_EXACT: "1",
  SLURM_MEM_PER_NODE: "0",
  // mpirun stays on this node.
  SLURM_NODELIST: node,
  SLURM_TASKS_PER_NODE: cpus,
});

function obey(order: ToNode): void {
  const { worker } = order;
  if (order.t === "send") return workers.get(worker)?.send(order.message);
  if (order.t === "kill") return workers.get(worker)?.kill();
  const events: ChannelEvents = {
    message: (message) => send({ t: "message", worker, message }),
    output: (stream, data) => send({ t: "output", worker, stream, data }),
    exit(how) {
      workers.delete(worker);
      send({ t: "exit", worker, how });
    },
  };
  const { python, devices } = order;
  if (python) workers.set(worker, spawnPython(events, python));
  else workers.set(worker, devices ? spawnOnGpus(events, devices) : spawnProcess(events));
}

readline
  .createInterface({ input: process.stdin })
  .on("line", (line) => obey(fromLine<ToNode>(line) as ToNode))
  // The run is gone, however it went. Each worker has a guard that ends it with this process.
  .on("close", () => process.exit(0));
send({ t: "ready", node, devices: parseDevices(process.env.CUDA_VISIBLE_DEVICES) });
