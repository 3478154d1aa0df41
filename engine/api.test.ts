import * as api from "flowscope";
import { expect, test } from "vitest";
import { failureOf, testFlow } from "./flow/fixtures/test-flow.ts";

// The bundler renames a class whose name is taken, or that names itself in its own body.
test("the build keeps the names by which classes are shown, and known across threads", async () => {
  const on = await testFlow({ here: api.inline() });
  const echo = api.task({ name: "echo" }, (value: unknown) => value);
  const values = await on.run(async () => {
    const [cancelled, refused] = [echo(1), echo(() => {})];
    cancelled.cancel();
    return [
      cancelled,
      await failureOf(cancelled),
      await failureOf(refused),
      on.record,
      api.file(import.meta.filename),
    ];
  });
  const names = values.map((value) => value.constructor.name);
  expect(names).toEqual(["Future", "AbortError", "UnsupportedValue", "Run", "FileValue"]);
  const classes = Object.entries(api).filter(([key]) => /^[A-Z]/.test(key));
  expect(classes.map(([, type]: any) => type.name)).toEqual(classes.map(([key]) => key));
});
