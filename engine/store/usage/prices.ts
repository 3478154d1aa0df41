import { z } from "zod";
import { InputError } from "../../system/input-error.ts";
import { userJson } from "../../system/user-text.ts";
import type { Prices } from "./usage.ts";
import type { Files } from "../journal/files.ts";

const dollars = z.number().nonnegative();
const PriceList = z.record(
  z.string(),
  z.strictObject({ input: dollars, output: dollars, cachedInput: dollars.optional() }),
);

/** The workspace's `prices.json`. With no such file there are no prices. */
export function readPrices(workspace: Files): Prices {
  const [bytes, file] = [workspace.read("prices.json"), `${workspace.dir}/prices.json`];
  if (!bytes) return {};
  const { data, error } = PriceList.safeParse(userJson(bytes, file));
  if (data) return data;
  const [issue] = error.issues;
  throw new InputError(
    `${file}: ${[...(issue?.path ?? []), issue?.message].join(": ")}. Give US dollars per million tokens, as { "MODEL": { "input": 0.4, "output": 1.6 } }.`,
  );
}
