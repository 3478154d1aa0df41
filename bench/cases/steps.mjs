import { campaign, inline } from "flowscope";
import { runGraph } from "flowscope/langgraph";
import { countingGraph, timeSteps } from "../peers/counting-graph.mjs";

export default campaign({
  name: "steps",
  backends: { here: inline() },
  run() {
    const graph = countingGraph().compile();
    return timeSteps((input, config) => runGraph(graph, input, config));
  },
});
