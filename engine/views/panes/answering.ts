import { IndexFailed } from "../../store/index/database.ts";
import type { IndexedRun, Store } from "../../store/index/store.ts";

export const MAX_ROWS = 500;

/** As they are served: each may take its time. */
export type Answers<Functions> = {
  [Name in keyof Functions]: Functions[Name] extends (...args: infer Args) => infer Answer
    ? (...args: Args) => Promise<Awaited<Answer>> | Answer
    : never;
};

export type View<Data, Args extends unknown[], Answer> = (
  data: Data,
  ...args: Args
) => Answer | Promise<Answer>;

/** Makes a view into a query, whose first argument names the run. */
export type OfRun = <Args extends unknown[], Answer>(
  view: View<IndexedRun & { name: string }, Args, Answer>,
) => (name: string, ...args: Args) => Promise<Answer>;

export function viewsOn(store: Store): OfRun {
  return (view) =>
    (name, ...args) => {
      const answer = async (): Promise<Awaited<ReturnType<typeof view>>> =>
        await view({ ...(await store.open(name)), name }, ...args);
      return answer().catch((error: unknown) => {
        // By the second try there is a new index.
        if (error instanceof IndexFailed) return answer();
        throw error;
      });
    };
}
