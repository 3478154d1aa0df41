import { outsideRun, startingContext } from "../async-context.ts";
import { Future } from "../future.ts";
import { LocalScope } from "../scheduler/local-scope.ts";

/**
 * A function on the campaign's own thread that owns the tasks started inside it: it ends when they have,
 * and cancelling it cancels them. Its arguments and result go by reference.
 */
export function block<Args extends unknown[], Result>(
  name: string,
  fn: (...args: Args) => Result,
): (...args: Args) => Future<Awaited<Result>> {
  if (typeof name !== "string" || name === "" || typeof fn !== "function") {
    throw new TypeError('A block needs a name and a function: block("name", async () => { … }).');
  }
  return (...args) => startBlock(name, args, () => fn(...args));
}

/** `shown` is what the record gives as its arguments. */
export function startBlock<Result>(name: string, shown: unknown[], body: () => unknown): Future<Result> {
  const ambient = startingContext();
  if (!ambient) return Future.rejected(outsideRun(`Block "${name}"`));
  const { scope } = ambient;
  if (!(scope instanceof LocalScope)) {
    const message = `Block "${name}" was called in a worker, and blocks run on the campaign's thread. Call its function directly: a task already owns the tasks that it starts.`;
    return Future.rejected(new Error(message));
  }
  return new Future(scope.block(name, shown, body, ambient), scope);
}
