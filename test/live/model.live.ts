// A model's words cannot be foreseen, so these hold what must be true whatever it says.
import { expect, test } from "vitest";
import { RunRecord } from "../../engine/store/runs/run-record.ts";
import { inBothLanguages } from "../languages/trial.ts";
import { testPython } from "../python/interpreter.ts";
import { DEMO, example } from "../workspace.ts";

const url = process.env.FLOWSCOPE_TEST_MODEL_URL;
if (!url)
  throw new Error("Set FLOWSCOPE_TEST_MODEL_URL to a llama.cpp server, such as http://127.0.0.1:8080/v1.");

inBothLanguages("a real model", (trial, language) => {
  test("drives the demo, and no proposal outside the rules is simulated", async () => {
    const { space } = trial("live-chat");
    const demo =
      language === "ts" ? [DEMO] : [example("ai-hpc-coupling-python", "campaign.py"), "--python", testPython];
    const live = ["--agent-mode", "live", "--provider", "llamacpp", "--base-url", url, "--temperature", "0"];
    const { id, status, result } = await space.json("run", ...demo, ...live, "--max-cycles", "1");
    expect([status, result.simulations]).toEqual(["done", 4]);
    const decisions = result.agents.decisions.map(({ decision }) => decision);
    const points = decisions[0].accepted_candidates;
    expect(new Set(points.filter((x) => Math.abs(x) <= 4)).size).toBe(4);
    const rejected = decisions.flatMap((one) => one.rejected_attempts ?? []);
    // The server holds the model to the schema, if it has been sent one.
    expect(rejected.map((one) => one.rejected_by)).not.toContain("schema");
    const accepted = decisions.filter(({ disposition }) => disposition !== "fallback");
    const { usage } = await space.json("show", id);
    expect(usage.run).toMatchObject({ calls: rejected.length + accepted.length, unmeasured: 0 });
  });

  test("chats for three turns and a fork, with each call streamed, counted and made once", async () => {
    const { space, run, records } = trial("live-chat");
    const { id } = await run("--messages", "Name one metal.");
    await space.json("send", id, "--messages", "What colour is it?");
    const { result } = await space.json("send", id, "--messages", "Thank you.");
    expect(result.messages.map(({ content }) => content.length > 0)).toEqual(Array(6).fill(true));
    expect(records(id, "log").length).toBeGreaterThanOrEqual(3);

    const fork = await space.json("fork", id, "--at", "2", "--messages", "Name another.");
    expect(fork.result.messages.slice(0, 4)).toEqual(result.messages.slice(0, 4));
    for (const [one, last] of [
      [id, "Thank you."],
      [fork.id, "Name another."],
    ]) {
      const { usage, store } = await space.json("show", one);
      expect(usage.run).toMatchObject({ calls: 3, unmeasured: 0 });
      expect(usage.cycles[2].input).toBeGreaterThan(usage.cycles[0].input + usage.cycles[0].output);
      expect(store.map(({ value }) => value.text)).toEqual(["Name one metal.", "What colour is it?", last]);
      const { tables } = new RunRecord(space.runDir(one));
      expect(tables.all("spans").filter(({ end, status }) => !end || status?.code === 2)).toEqual([]);
    }
  });
});
