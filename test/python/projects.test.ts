import fs from "node:fs";
import path from "node:path";
import { openRun, startRun } from "flowscope";
import { expect, onTestFinished, test, vi } from "vitest";
import { sendCommand, type RunCommand } from "../../engine/store/runs/mailbox.ts";
import { until, workspace } from "../workspace.ts";
import { describeWithPython, testPython } from "./interpreter.ts";

const project = (graph: string) => ["app/langgraph.json", "--graph", graph];

/** A workspace with a copy of `graphs`. */
function lab(files: Record<string, string> = {}) {
  const space = workspace(files);
  fs.cpSync(path.join(import.meta.dirname, "graphs"), space.dir, { recursive: true });
  const words = (more: string[]) => ["run", ...more, "--python", testPython];
  const records = (id: string, type: string) => space.journal(id).filter(({ t }) => t === type);
  /** Unlike a terminal's run, this one keeps its process at a question. */
  async function paused(file: string, settings: object = {}) {
    vi.stubEnv("FLOWSCOPE_PYTHON", testPython);
    const run = await startRun(space.path(file), { workspace: space.dir, paused: true, settings });
    onTestFinished(() => run.cancel());
    const { id } = run;
    const send = (command: RunCommand) => sendCommand(space.runDir(id), command);
    const pauses = () => records(id, "pause");
    await until(() => pauses()[0]);
    /** Gives the pause that follows. */
    const go = async (command: RunCommand) => {
      const count = pauses().length;
      await send(command);
      return until(() => pauses()[count]);
    };
    return { id, send, go, result: (): Promise<any> => run.result() };
  }
  return {
    space,
    records,
    paused,
    run: (...more: string[]) => space.json(...words(more)),
    attempt: (...more: string[]) => space.flowscope(...words(more)),
  };
}

describeWithPython("a LangGraph project in Python", () => {
  test("has its input as flags, and wrong input starts no run", async () => {
    const { space, attempt } = lab();
    const [help, wrong] = await Promise.all([
      attempt(...project("survey"), "--help"),
      attempt(...project("survey"), "--size", "-1"),
    ]);
    expect(help.stdout).toMatch(/--size <number> +In nm\n +--mode <fast\|exact> +\(default: fast\)/);
    expect(wrong).toMatchObject({ code: 2, stderr: expect.stringContaining("size (--size) cannot be -1") });
    expect(wrong.stderr).toContain("context.user (--context) is required");
    expect(await space.json("runs")).toEqual([]);
  });

  test("runs from a factory with a context, retries a node, resumes a subgraph in a node, and forks", async () => {
    const { space, run, records } = lab();
    const { id, questions } = await run(...project("survey"), "--size", "2", "--context", '{"user": "Ada"}');
    expect(questions).toEqual(["Good?"]);
    expect(records(id, "graph")[0].drawing.name).toBe("SURVEY");
    const { result } = await space.json("resume", id, "--answer", '"yes"');
    expect(result).toEqual({ size: 2, areas: [4, 16], said: "grüß dich Ada: yes" });
    expect(space.lines("log")).toEqual(["look"]);
    const fork = await space.json("fork", id, "--at", "1", "--state", "size=3");
    const states = (await openRun(fork.id, { workspace: space.dir })).states();
    expect(states.at(-1)!.state).toMatchObject({ size: 3, areas: [9, 36] });
  });

  test("runs create_agent with an edit of its messages and a question, and counts its tokens", async () => {
    const { space, paused } = lab({ "app/agent.json": '{ "graphs": { "a": "./src/lab/agent.py:agent" } }' });
    const { id, go, send, result } = await paused("app/agent.json", { messages: "copper" });
    await expect(send({ type: "edit", state: { messages: [{ text: "?" }] } })).rejects.toThrow("refuses");
    await go({ type: "edit", state: { messages: [{ class: "HumanMessage", content: "gold" }] } });
    expect(await go({ type: "continue" })).toMatchObject({ reason: "question" });
    await send({ type: "answer", answer: { decisions: [{ type: "approve" }] } });
    const texts = (await result()).messages.map(({ content }: any) => content);
    expect(texts).toEqual(["gold", "", "1337 K", "At 1337 K."]);
    expect(space.lines("log")).toEqual(["model gold", "model 1337 K"]);
    const spans = (await openRun(id, { workspace: space.dir })).spans();
    const calls = spans.filter(({ name }) => name.startsWith("chat"));
    const usage = { "gen_ai.usage.input_tokens": 7, "gen_ai.usage.output_tokens": 3 };
    expect(calls).toMatchObject([{ attributes: usage }, { attributes: usage }]);
    expect(spans.map(({ name }) => name)).toContain("execute_tool melt");
  });

  test("runs the functional API, and repeats none of its tasks after a question", async () => {
    const { space, run } = lab();
    const { id, questions } = await run(...project("functional"), "--input", "3");
    expect(questions).toEqual([[0, 2, 4]]);
    expect((await space.json("resume", id, "--answer", "4")).result).toBe(20);
    expect(space.lines("log").toSorted()).toEqual(["double 0", "double 1", "double 10", "double 2"]);
  });

  test("runs a file's function with its defaults, and takes messages and nested input as they are", async () => {
    const { run } = lab({
      "plain.py": `
import operator
from typing import Annotated
from typing_extensions import TypedDict
from langgraph.graph import StateGraph
from langgraph.types import Send

class Options(TypedDict):
    depth: int

class State(TypedDict):
    messages: Annotated[list, operator.add]
    options: Options

def build_graph(prefix="Heard"):
    def echo(job):
        return {"messages": [f"{prefix} {job['state']['messages'][0]['content']}"]}
    graph = StateGraph(State).add_node(echo)
    return graph.add_conditional_edges("__start__", lambda state: Send("echo", {"state": state}))
`,
    });
    const { result } = await run("plain.py", "--messages", "hi", "--options", '{"depth": 1, "more": 2}');
    expect(result).toEqual({
      messages: [{ role: "user", content: "hi" }, "Heard hi"],
      options: { depth: 1, more: 2 },
    });
  });
});

describeWithPython("a graph's channels in Python", () => {
  test("untracked values outlive edits, questions and breakpoints, and a delta channel is whole", async () => {
    const { space, paused } = lab();
    const { id, go, send, result } = await paused("channels.py");
    await go({ type: "step" });
    await expect(send({ type: "edit", state: { client: 1 } })).rejects.toThrow("client is untracked");
    await go({ type: "edit", state: { scale: 10 } });
    expect(await go({ type: "continue" })).toMatchObject({ reason: "question" });
    expect(await go({ type: "answer", answer: "no" })).toMatchObject({ reason: "breakpoint" });
    await send({ type: "continue" });
    const trail = ["connect", "work 11 client", "work 21 client", "no token+client", "report token+client"];
    expect(await result()).toEqual(trail);
    const states = (await openRun(id, { workspace: space.dir })).states();
    expect(states.flatMap(({ state }) => state.trail?.length ?? [])).toEqual([1, 3, 4, 5]);
    expect(fs.readFileSync(path.join(space.runDir(id), "journal.jsonl"), "utf8")).not.toContain("hush-hush");

    const fork = await space.flowscope("fork", id, "--at", "5", "--state", 'trail=["cut"]');
    expect(fork.stderr).toContain("goes on without client");
    expect(JSON.parse(fork.stdout)).toEqual(["cut", "report token"]);
  });
});
