import { onDemand } from "../kit/on-demand.tsx";
import { useView } from "../model/view-store.ts";

/** The views of a run bring the libraries for plots and graphs, which the list of runs need not wait for. */
export const Runs = onDemand(async () => (await import("../pages/runs/runs-page.tsx")).RunsPage);

if (useView.getState().runs.length > 0) Runs.fetch();
