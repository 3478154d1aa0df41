import type { ReactNode } from "react";
import type { Difference } from "../../../engine/host/protocol.ts";
import { changeView } from "../../model/view-store.ts";

export function SideValue({ text }: { text: string | null }): ReactNode {
  return text === null ? <em>absent</em> : <code>{text}</code>;
}

/** Selects it in both runs. */
export function showDifference({ uids }: Difference): void {
  changeView(uids ? { work: uids, tab: "selection" } : { tab: "outcome" });
}
