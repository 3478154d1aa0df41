// Apart from direct.ts, so that the worker which runs it need not load LangGraph.
import { task } from "flowscope";

export const handOver = task({ name: "hand_over" }, (description: string) => description);
