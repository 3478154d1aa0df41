import type { ResumeRequest } from "../../../engine/host/protocol.ts";
import { host } from "../../connection/connection.ts";
import { noteLaunch } from "../../model/command-span.ts";
import { changeView } from "../../model/view-store.ts";

/** A finished result is not replaced by a shorter run's until the user has said so. */
export async function resume(id: string, request: Partial<ResumeRequest>): Promise<void> {
  await host.resume(id, { settings: {}, detach: false, keepLonger: true, ...request });
  changeView({ at: null });
  await noteLaunch(id, "resume");
}
