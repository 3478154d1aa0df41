import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { describeWithPython, testPython } from "../../test/python/interpreter.ts";
import { workspace } from "../../test/workspace.ts";
import { Run } from "../client/run.ts";
import { fieldsOf, type JsonSchema } from "../loading/setting-fields.ts";
import { formSettings } from "./form-settings.ts";
import { Launcher } from "./launcher.ts";

function formOf(shape: z.ZodRawShape) {
  const schema = z.object(shape);
  const info = {
    name: "c",
    file: "c.ts",
    settings: fieldsOf(z.toJSONSchema(schema, { io: "input" }) as JsonSchema),
  };
  return {
    shows: defaultsOf(info.settings),
    runs: (typed = {}, shown = {}) => schema.parse(formSettings(info, typed, shown).settings),
  };
}

const defaultsOf = (settings: ReturnType<typeof fieldsOf>) =>
  Object.fromEntries(
    settings.flatMap((field) => field.parts ?? field).map((field) => [field.key, field.default]),
  );

const optimizer = z.object({ rate: z.number().default(0.1), steps: z.number().default(5) });

test("a run gets the default that the form showed, and not the file's new one", () => {
  const { runs } = formOf({ count: z.number().default(99), optimizer: optimizer.prefault({}) });
  expect(runs({}, { count: "8", "optimizer.rate": "0.3", gone: "1" })).toEqual({
    count: 8,
    optimizer: { rate: 0.3, steps: 5 },
  });
  expect(() => runs({}, { count: "" })).toThrow("showed count blank, and its default is now 99");
});

test.each([
  ["prefault", optimizer.prefault({}), 0.1],
  ["an empty default", optimizer.default({} as never), 0.1],
  ["a default of its own", optimizer.default({ rate: 2, steps: 5 }), 2],
  ["no default", optimizer, 0.1],
  ["a name", optimizer.meta({ id: "Optimizer" }).prefault({}), 0.1],
])("a nested setting with %s has a field for each part, and runs as shown", (_, nested, rate) => {
  const { shows, runs } = formOf({ fit: z.object({ optimizer: nested }) });
  expect(shows).toEqual({ "fit.optimizer.rate": rate, "fit.optimizer.steps": 5 });
  expect(runs()).toEqual({ fit: { optimizer: { rate, steps: 5 } } });
  expect(runs({ "fit.optimizer.steps": "7" })).toEqual({ fit: { optimizer: { rate, steps: 7 } } });
});

test("a mistyped key in JSON is refused at any depth, unless its object takes any key", () => {
  const { runs, shows } = formOf({
    maybe: optimizer.nullish(),
    stages: z.array(z.object({ optimizer })).default([]),
    byName: z.record(z.string(), optimizer).default({}),
    either: z.union([z.object({ a: z.number() }), optimizer]).optional(),
    loose: optimizer.loose().optional(),
  });
  expect(Object.keys(shows)).toHaveLength(5);
  expect(() => runs({ maybe: '{"rat": 1}' })).toThrow(
    "no setting maybe.rat. The keys there are: rate, steps.",
  );
  expect(() => runs({ stages: '[{"optimizer": {"rat": 1}}]' })).toThrow("stages[0].optimizer.rat");
  expect(() => runs({ byName: '{"Cu": {"rat": 1}}' })).toThrow("byName.Cu.rat");
  expect(() => runs({ either: '{"steps": 1, "rat": 1}' })).toThrow("either.rat");
  expect(runs({ maybe: "null", either: '{"rate": 1}', loose: '{"extra": 1}' })).toMatchObject({
    maybe: null,
    either: { rate: 1 },
    loose: { extra: 1 },
  });
});

const SETTINGS = {
  dataclasses: (steps: number) => `from dataclasses import dataclass, field
@dataclass
class Optimizer:
    rate: float = 0.1
    steps: int = ${steps}
    note: str | None = None
@dataclass
class Settings:
    optimizer: Optimizer = field(default_factory=lambda: Optimizer(rate=2))
    spare: Optimizer | None = None
`,
  pydantic: (steps: number) => `from pydantic import BaseModel, ConfigDict, Field
class Optimizer(BaseModel):
    rate: float = 0.1
    steps: int = ${steps}
    note: str | None = None
class Aliased(BaseModel):
    model_config = ConfigDict(populate_by_name=True)
    cut_off: float = Field(1, alias="cutOff")
class Settings(BaseModel):
    optimizer: Optimizer = Optimizer(rate=2)
    spare: Optimizer | None = None
    aliased: Aliased | None = None
`,
};

describeWithPython("a form in Python", () => {
  test.each(["dataclasses", "pydantic"] as const)(
    "of %s follows an imported file, and runs what it shows",
    async (kind) => {
      const home = workspace({
        ".env": `FLOWSCOPE_PYTHON=${testPython}`,
        "settings.py": SETTINGS[kind](8),
        "c.py": `from flowscope import campaign, inline
from settings import Settings
@campaign(name="c", backends={"here": inline()})
def c(settings: Settings):
    return vars(settings.optimizer)
`,
      });
      const launcher = new Launcher(home.dir);
      onTestFinished(() => launcher.close());
      const info = await launcher.load("c.py");
      expect(defaultsOf(info.settings)).toEqual({ "optimizer.rate": 2, "optimizer.steps": 8 });
      expect(() => formSettings(info, { spare: '{"rat": 1}' })).toThrow("no setting spare.rat");
      expect(await launcher.sources.version("c.py")).toBe(0);
      home.write("settings.py", SETTINGS[kind](99));
      expect(await launcher.sources.version("c.py")).toBe(1);
      const typed = { "optimizer.note": "hot", ...(kind === "pydantic" && { aliased: '{"cut_off": 2}' }) };
      const [{ id }] = await launcher.start({
        file: "c.py",
        runs: [typed],
        shown: { "optimizer.steps": "8" },
        detach: false,
      });
      expect(await new Run(home.runDir(id)).result()).toEqual({ rate: 2, steps: 8, note: "hot" });
    },
  );
});
