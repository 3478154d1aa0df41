// A graph whose every step depends on all the earlier ones, through its state and through its store.
import { Annotation, END, START, StateGraph } from "@langchain/langgraph";
import { mix } from "./mix.ts";
import { plain, seen } from "./work.ts";

const State = Annotation.Root({
  say: Annotation<number>,
  replies: Annotation<number[]>({ reducer: (old, more) => [...old, ...more], default: () => [] }),
});

/** It counts before its task, so that a kill often leaves a count which the node's next try must not see. */
const counting =
  (key: string, salt: number) =>
  async ({ say, replies }, { store }) => {
    const count = ((await store.get(["soak"], key))?.value.count ?? 0) + 1;
    await store.put(["soak"], key, { count });
    const x = mix(mix(replies.reduce(mix, say), count), salt);
    await store.put(["soak"], `${key}-result`, { y: await seen(`plain:${x}`, plain(x)) });
    return {};
  };

export const graph = new StateGraph(State)
  .addNode("left", counting("left", 1))
  .addNode("right", counting("right", 2))
  .addNode("reply", async (_state, { store }) => {
    const read = async (key: string) => (await store!.get(["soak"], `${key}-result`))!.value.y;
    return { replies: [mix(await read("left"), await read("right"))] };
  })
  .addEdge(START, "left")
  .addEdge(START, "right")
  .addEdge(["left", "right"], "reply")
  .addConditionalEdges("reply", ({ replies }) => (replies.length % 4 === 0 ? END : ["left", "right"]))
  .compile();
