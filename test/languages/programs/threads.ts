import fs from "node:fs";
import {
  Annotation,
  DeltaChannel,
  END,
  entrypoint,
  getPreviousState,
  START,
  StateGraph,
} from "@langchain/langgraph";
import { campaign } from "flowscope";
import { runGraph } from "flowscope/langgraph";

const joined = Annotation<string[]>({ reducer: (a, b) => [...a, ...b], default: () => [] });
const Words = Annotation.Root({
  word: Annotation<string>,
  all: joined,
  delta: (() => new DeltaChannel((a: string[], writes: string[][]) => [...a, ...writes.flat()])) as never,
  inner: Annotation<string>,
  seenBy: Annotation<string>,
});

const remembering = new StateGraph(
  Annotation.Root({ word: Annotation<string>, inner: Annotation<string>, own: joined }),
)
  .addNode("note", ({ word, own }) => ({ own: [word], inner: [...own, word].join("") }))
  .addEdge(START, "note")
  .compile({ checkpointer: true });

const words = new StateGraph(Words)
  .addNode("add", ({ word }, { configurable }) => {
    fs.appendFileSync("calls", `${word}\n`);
    if (word === "!") throw new Error("Not a word.");
    return { all: [word], delta: [word], seenBy: configurable?.thread_id } as never;
  })
  .addNode("remember", remembering)
  .addConditionalEdges(START, ({ word }) => (word === "" ? END : "add"))
  .addEdge("add", "remember")
  .compile();

const sum = entrypoint("sum", (x: number) => (getPreviousState<number>() ?? 0) + x);
const nesting = entrypoint("nesting", async () => runGraph(sum, 1, undefined, { thread: "sum" }));

const refusal = async (call: () => unknown) => {
  try {
    return await call();
  } catch (error) {
    return (error as Error).message;
  }
};

export default campaign({
  name: "threads",
  async run() {
    const say = async (thread: string, word: string, more = {}): Promise<any> =>
      runGraph(words, { word, ...more }, undefined, { thread });
    const first = await say("one", fs.existsSync("changed") ? "A" : "a");
    const other = await say("two", "x");
    await refusal(() => say("one", "!"));
    await say("one", "", { delta: ["-"] });
    await say("one", "b");
    const sums = [];
    for (const x of [1, 2]) sums.push(await runGraph(sum, x, undefined, { thread: "sum" }));
    if (fs.existsSync("stop")) return null;
    const running = runGraph(sum, 4, undefined, { thread: "sum" });
    const busy = await refusal(() => runGraph(sum, 8, undefined, { thread: "sum" }));
    sums.push(await running);
    const { all, delta, inner, seenBy } = await say("one", "c");
    const plain = async (word: string) => runGraph(words, { word }, { configurable: { thread_id: "t" } });
    await plain("p");
    return {
      one: [all.join(""), delta.join(""), inner],
      ids: [seenBy === first.seenBy, seenBy === other.seenBy],
      two: (await say("two", "y")).all,
      plain: (await plain("q")).all,
      sums,
      busy,
      nested: await refusal(() => runGraph(nesting, 0)),
    };
  },
});
