import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { unpack } from "../../engine/exchange/viewer/archive-files.ts";
import { ValueReader } from "../../engine/store/journal/value-reader.ts";
import { RunRecord } from "../../engine/store/runs/run-record.ts";
import { loopback } from "../loopback.ts";
import { testPython } from "../python/interpreter.ts";
import { until } from "../workspace.ts";
import { inBothLanguages } from "./trial.ts";

const KEY = "sk-test-0123456789abcdef";
const ANSWER = { choices: [{ index: 0, message: { role: "assistant", content: `Use ${KEY}.` } }] };
const REPLIES = {
  page: ["text/html", "<html>\n<p>Please log in</p></html>"],
  text: ["application/json", "Warming up"],
  error: ["application/json", '{"error": {"message": "No credit is left.", "code": 402}}'],
  key: ["application/json", JSON.stringify(ANSWER)],
};

inBothLanguages("a model's server", (trial, language) => {
  test("is blamed for a bad reply, ends no call as under way, and cannot put a key on show", async () => {
    const server = await loopback(async ({ path }, response) => {
      const way = path.split("/")[1]!;
      if (way === "silent") return;
      if (way === "once-silent")
        await until(() => server.requests.some((one) => one.path.startsWith("/silent")));
      const [type, body] = REPLIES[way] ?? REPLIES.text;
      response.writeHead(200, { "Content-Type": type }).end(body);
    });
    const { space, file } = trial("replies");
    const words = ["run", file, "--json", ...(language === "py" ? ["--python", testPython] : [])];
    const env = { SERVER: server.url, OPENAI_API_KEY: KEY, OTHER_TOKEN: "only-printed-1234" };
    const ended = await space.start(words, env).ended;
    const { id, result } = JSON.parse(ended.stdout);
    expect(result.said).toBe(`Use ${KEY}.`);
    expect(result.errors).toEqual({
      page: expect.stringMatching(/^The server .*not JSON: <html>.*Please log in/),
      text: expect.stringMatching(/^The server .*not JSON: Warming up/),
      error: expect.stringContaining("No credit is left."),
    });
    const { tables, run } = new RunRecord(space.runDir(id));
    const calls = tables.all("spans").filter(({ name }) => name.startsWith("chat"));
    expect(calls.map(({ status }) => status?.message)).toEqual([
      result.errors.page,
      result.errors.text,
      expect.stringMatching(/^The server .*an error with status 200: No credit is left\.$/),
      undefined,
      undefined,
    ]);
    expect(calls[4]).toMatchObject({ end: expect.any(Number), attributes: { "flowscope.cancelled": true } });

    // From here on the key is in no environment.
    expect((await space.json("show", id)).result.said).toBe("Use [OPENAI_API_KEY].");
    const { stdout: page } = await space.flowscope("export", id, "--format", "html");
    const archive = gunzipSync(Buffer.from(/id="runs">([^<]*)/.exec(page)![1]!, "base64"));
    expect(archive.includes(KEY)).toBe(false);
    expect(archive.includes("Printed: [OTHER_TOKEN]")).toBe(true);
    const values = new ValueReader(unpack(archive).files.folder(`.flowscope/runs/${id}`));
    expect(values.get(run.result)).toMatchObject({
      long: expect.stringMatching(/x Use \[OPENAI_API_KEY\]\*+\.$/),
    });
  });
});
