import { onDemand } from "../kit/on-demand.tsx";

/** The list of runs need not wait for the code that shows a run. */
export const Runs = onDemand(async () => (await import("../pages/runs/runs-page.tsx")).RunsPage);
