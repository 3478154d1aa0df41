// Which GPUs there are. They are named as CUDA_VISIBLE_DEVICES names them: by index, or by UUID.
import { spawnSync } from "node:child_process";
import { asyncContext } from "../../flow/async-context.ts";
import { GpuQueue } from "./gpu-queue.ts";

const DEVICE = /^(\d+|(GPU|MIG)-\S+)$/;
const MAX_QUERY_MS = 20_000;

/** As CUDA reads the variable: up to the first entry that names no device, such as -1. */
export function parseDevices(list = ""): string[] {
  const entries = list.split(",").map((entry) => entry.trim());
  const end = entries.findIndex((entry) => !DEVICE.test(entry));
  return [...new Set(end === -1 ? entries : entries.slice(0, end))];
}

/** The environment of a process that is to see only these. Without `devices` it sees what the run does. */
export function deviceEnv(devices: string[] | undefined): NodeJS.ProcessEnv {
  return devices ? { CUDA_VISIBLE_DEVICES: devices.join() } : {};
}

/** For the name of a worker. */
export function deviceNote(devices: string[] | undefined): string {
  return devices ? `, GPU ${devices.join()}` : "";
}

const queues = new Map<string, GpuQueue>();

/** All of a run's local backends share this machine's GPUs. */
export function localGpus(runDir: string): GpuQueue {
  const unknown = "This machine shows no GPU in CUDA_VISIBLE_DEVICES or to nvidia-smi";
  const queue = queues.get(runDir) ?? new GpuQueue(() => [localDevices()], unknown);
  queues.set(runDir, queue);
  return queue;
}

function localDevices(): string[] {
  const given = process.env.CUDA_VISIBLE_DEVICES;
  if (given !== undefined) return parseDevices(given);
  // By UUID, since nvidia-smi and CUDA may number them differently.
  const { status, stdout } = asyncContext.run(undefined, () =>
    spawnSync("nvidia-smi", ["--query-gpu=uuid", "--format=csv,noheader"], {
      encoding: "utf8",
      timeout: MAX_QUERY_MS,
    }),
  );
  return status === 0 ? parseDevices(stdout.replaceAll("\n", ",")) : [];
}
