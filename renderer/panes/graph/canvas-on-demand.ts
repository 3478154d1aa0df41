import "@xyflow/react/dist/base.css";
import "./graph.css";
import { onDemand } from "../../kit/on-demand.tsx";

/** xyflow and dagre are larger than all the panes together, so a run's rows do not wait for them. */
export const GraphCanvas = onDemand(async () => (await import("./graph-canvas.tsx")).GraphCanvas);
GraphCanvas.fetchSoon();
