// The public API of `flowscope/langgraph`.
export { asNode, asTool, handoffTool, type ToolOptions } from "./adapter.ts";
export { runGraph } from "./run-graph.ts";
