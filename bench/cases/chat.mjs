import { campaign, inline } from "flowscope";
import { runGraph } from "flowscope/langgraph";
import { chattingGraph, timeChat } from "../peers/chatting-graph.mjs";

export default campaign({
  name: "chat",
  backends: { here: inline() },
  run() {
    const graph = chattingGraph();
    return timeChat((input, config) => runGraph(graph, input, config));
  },
});
