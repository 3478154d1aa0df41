import type { CampaignInfo } from "../../../engine/host/protocol.ts";
import { host } from "../../connection/connection.ts";

const loaded = new Set<string>();

/** Runs the file's top level, so it is for the user to ask for. Python is loaded by the interpreter of `run`. */
export function loadCampaign(file: string, run?: string): Promise<CampaignInfo> {
  loaded.add(file);
  return host.loadCampaign(file, run);
}

/** Whether the user has already agreed to that, in this window. */
export function wasLoaded(file: string): boolean {
  return loaded.has(file);
}
