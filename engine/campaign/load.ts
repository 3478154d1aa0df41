import fs from "node:fs";
import { messageOf } from "../flow/errors.ts";
import { InputError, isInputError } from "../input-error.ts";
import { userFrame } from "../values/error-summary.ts";
import { campaigns, type Campaign } from "./campaign.ts";
import type { Compiler } from "./compiler.ts";

/** The campaign of that name in the file; with no name, its default export or its only one. */
export async function loadCampaign(
  compiler: Compiler,
  file: string,
  name: string | undefined,
): Promise<Campaign> {
  const stats = fs.statSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile()) {
    const what = stats ? "is a folder" : "does not exist";
    throw new InputError(`${file} ${what}. Name the campaign's file, such as campaign.ts.`);
  }
  const url = await compiler.compile(fs.realpathSync(file));
  const exported = (await import(url).catch((error: unknown) => {
    throw blameUser(error, file, compiler.explain(messageOf(error)));
  })) as Record<string, Campaign>;

  const defined = [...campaigns].filter(([, site]) => site.module === url).map(([found]) => found);
  const found = [
    ...new Set([...Object.values(exported).filter((value) => campaigns.has(value)), ...defined]),
  ];
  const preferred = found.filter((one) => one === exported.default);
  const named = [...preferred, ...found].find((one) => one.name === name);
  const [only, ...others] = named ? [named] : preferred.length > 0 ? preferred : found;
  if (!only) throw new InputError(`${file} has no campaign. Add: export default campaign({ name, run }).`);
  if (others.length === 0) return only;
  const names = found.map((one) => `"${one.name}"`).join(", ");
  throw new InputError(`${file} has the campaigns ${names}. Make the one to run its default export.`);
}

/** An error from the user's own code before any run exists, as one line that says where. */
export function blameUser(error: unknown, file: string, message = messageOf(error)): InputError {
  if (isInputError(error)) return error;
  const place = userFrame((error as Error | undefined)?.stack ?? "");
  return new InputError(`${place ? `${place.file}:${place.line}` : file}: ${message}`, { cause: error });
}
