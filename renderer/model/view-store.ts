import { create } from "zustand";
import { useShallow } from "zustand/shallow";
import type { WorkFilter } from "../../engine/host/protocol.ts";
import { formatView, NOTHING_SELECTED, parseView, type View } from "./view.ts";

/** Whether this page is the inspector in a notebook's cell. */
export const IN_CELL = window.parent !== window;

// A frame's history is the window's too, and Back must not walk through every cell's.
if (IN_CELL) history.pushState = history.replaceState.bind(history);

export const useView = create<View>(() => parseView(location.hash));

/** The work under the pointer. It previews a selection, and is no part of the view. */
export const useHover = create<{ node: string | null; uid: string | null }>(() => ({
  node: null,
  uid: null,
}));

addEventListener("popstate", () => useView.setState(parseView(location.hash)));

/** A step for Back: another run, page or view. Selecting is none, or it would bury these under every click. */
export function goTo(change: Partial<View>, how: "pushState" | "replaceState" = "pushState"): void {
  useView.setState(change);
  history[how](null, "", formatView(useView.getState()));
}

export function changeView(change: Partial<Omit<View, "runs">>): void {
  goTo(change, "replaceState");
}

export function openRuns(runs: string[], how?: "pushState" | "replaceState"): void {
  goTo({ ...NOTHING_SELECTED, runs, page: null, at: null, params: {} }, how);
}

export function openPage(page: string, params: View["params"] = {}): void {
  goTo({ page, params });
}

export function selectWork(side: number, uid: string): void {
  changeView({ work: side === 0 ? [uid, null] : [null, uid], tab: "selection" });
}

export function closeRun(id: string): void {
  openRuns(useView.getState().runs.filter((other) => other !== id));
}

/** The run whose Delete button has just gone with it. The list of runs takes the focus over, and clears this. */
export const useDeleted = create<string | null>(() => null);

export function closeDeleted(id: string): void {
  closeRun(id);
  useDeleted.setState(id);
}

export function clearSelection(): void {
  const { tab } = useView.getState();
  changeView({ ...NOTHING_SELECTED, tab: tab === "selection" ? null : tab });
}

export function useFilter(): WorkFilter {
  return useView(useShallow(({ node, only, from, range }) => ({ node, only, from, range })));
}

/** One value of a view's own, kept in the address. Null or "" takes it out. */
export function useParam(name: string): [string | null, (value: string | null) => void] {
  return [useView(({ params }) => params[name] ?? null), (value) => setParam(name, value)];
}

export function setParam(name: string, value: string | null): void {
  const { [name]: _old, ...others } = useView.getState().params;
  changeView({ params: value ? { ...others, [name]: value } : others });
}
