import fs from "node:fs";
import path from "node:path";
import { z } from "zod";
import { InputError } from "../../system/input-error.ts";
import { readUserJson } from "../../system/user-text.ts";
import type { Prices } from "./usage.ts";

const dollars = z.number().nonnegative();
const PriceList = z.record(
  z.string(),
  z.strictObject({ input: dollars, output: dollars, cachedInput: dollars.optional() }),
);

/** The workspace's `prices.json`. With no such file there are no prices. */
export function readPrices(workspace: string): Prices {
  const file = path.join(workspace, "prices.json");
  if (!fs.existsSync(file)) return {};
  const { data, error } = PriceList.safeParse(readUserJson(file));
  if (data) return data;
  const [issue] = error.issues;
  throw new InputError(
    `${file}: ${[...(issue?.path ?? []), issue?.message].join(": ")}. Give US dollars per million tokens, as { "MODEL": { "input": 0.4, "output": 1.6 } }.`,
  );
}
