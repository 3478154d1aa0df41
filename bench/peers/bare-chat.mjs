import { chattingGraph, timeChat } from "./chatting-graph.mjs";

const graph = chattingGraph();
console.log(JSON.stringify(await timeChat((input, config) => graph.invoke(input, config))));
