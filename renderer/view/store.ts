import { create } from "zustand";
import { formatView, NOTHING_SELECTED, parseView, type View } from "./view.ts";

export const useView = create<View>(() => parseView(location.hash));

/** The node of the work under the pointer. It previews a selection, and is no part of the view. */
export const useHover = create<{ node: string | null }>(() => ({ node: null }));

addEventListener("popstate", () => useView.setState(parseView(location.hash)));

/** Only a change of runs is a step for Back; selecting would bury it under every click. */
export function openRuns(runs: string[], how: "pushState" | "replaceState" = "pushState"): void {
  useView.setState({ ...NOTHING_SELECTED, runs });
  history[how](null, "", formatView(useView.getState()));
}

export function changeView(change: Partial<Omit<View, "runs">>): void {
  useView.setState(change);
  history.replaceState(null, "", formatView(useView.getState()));
}

export function selectWork(side: number, uid: string): void {
  changeView({ work: side === 0 ? [uid, null] : [null, uid], tab: "selection" });
}

export function closeRun(id: string): void {
  openRuns(useView.getState().runs.filter((other) => other !== id));
}

export function clearSelection(): void {
  const { tab } = useView.getState();
  changeView({ ...NOTHING_SELECTED, tab: tab === "selection" ? null : tab });
}
