import path from "node:path";
import { readFoundKeys } from "../store/journal/found-keys.ts";
import { maskFor } from "../store/runs/known-keys.ts";
import { runIds, runsDir } from "../store/runs/workspace.ts";
import { InputError } from "../system/input-error.ts";

/** How long the host may take to learn of a key in a run that is only listed, or in `.env`. */
const REFRESH_MS = 2000;

type Mask = ReturnType<typeof maskFor>;
type Query = (...args: never[]) => unknown;

/** The same queries, with known keys masked in their answers. */
export function maskedQueries<Queries extends Record<string, Query>>(
  workspace: string,
  queries: Queries,
  mask: Mask,
): Queries {
  const listed = new Set<string>();
  let refreshed = -Infinity;
  /** After the answer is made, so that it holds no key that the run has yet to note. */
  const learn = (args: unknown[]): void => {
    const ids = args
      .flat()
      .flatMap((arg) => (typeof arg === "string" && /^\w[\w.-]{0,99}(?=\/|$)/.exec(arg)) || []);
    if (performance.now() - refreshed > REFRESH_MS) {
      refreshed = performance.now();
      maskFor(workspace, [], mask);
      for (const id of runIds(workspace).filter((one) => !listed.has(one))) {
        listed.add(id);
        ids.push(id);
      }
    }
    for (const id of ids) mask.add(readFoundKeys(path.join(runsDir(workspace), id)));
  };
  const masked = Object.entries(queries).map(([name, query]) => {
    const answer = async (...args: never[]): Promise<unknown> => {
      const given = await query(...args);
      learn(args);
      return mask.within(given);
    };
    return [name, answer];
  });
  return Object.fromEntries(masked) as Queries;
}

/**
 * An edit starts from what the window shows. The key is not put back, since the same text also stands in errors,
 * which never had it and may go on to a model.
 */
export function refuseMasked(mask: Mask, edited: unknown): void {
  const label = mask.labelIn(edited);
  if (label !== undefined)
    throw new InputError(
      `The edit has ${label}, which the window shows in place of a key. The run would get that text and not the key. Type the key there, or take it out.`,
    );
}
