import { decode } from "../values/decode.ts";
import { encode } from "../values/encode.ts";
import { isSimple, type Encoded } from "../values/encoded.ts";
import { noteOrigin } from "./errors.ts";
import type { WorkState } from "./events.ts";
import type { Held, Outcome, Scope, Ticket } from "./scope.ts";

/** Submitted work. Await it, or pass it to a task as an argument. */
export class Future<T> implements Promise<T> {
  readonly #ticket: Ticket;
  readonly #scope: Scope | undefined;
  // Made on demand: whether anybody asked for it is how an unseen failure is known.
  #promise: Promise<T> | undefined;

  /** @internal */
  constructor(ticket: Ticket, scope: Scope | undefined) {
    this.#ticket = ticket;
    this.#scope = scope;
  }

  /**
   * For a call that no run can take. With no owner to fail, it rejects as any promise does.
   * @internal
   */
  static rejected<T>(error: Error): Future<T> {
    const future = new this<T>({ uid: "", state: "failed", cancel() {} }, undefined);
    future.#promise = Promise.reject(error);
    return future;
  }

  /** @internal */
  static ticketOf(future: Future<unknown>, scope: Scope): Ticket | undefined {
    return future.#scope?.run === scope.run ? future.#ticket : undefined;
  }

  /**
   * Waits for work whose result is not needed, and so is not decoded.
   * @internal
   */
  static async ended(future: Future<unknown>): Promise<void> {
    const { state } = await new Promise<Outcome>((resolve) => future.#scope?.watch(future.#ticket, resolve));
    if (state !== "done") await future;
  }

  get uid(): string {
    return this.#ticket.uid;
  }

  get state(): WorkState {
    return this.#ticket.state;
  }

  get [Symbol.toStringTag](): string {
    return "Future";
  }

  /**
   * Nothing checks a campaign's types as it runs, and `future < best` would be false without a word.
   * @internal
   */
  [Symbol.toPrimitive](): never {
    throw new TypeError("A future was used as a number or as text. Await it first.");
  }

  /** Asks the work to stop. The future rejects with an `AbortError` once it has. */
  cancel(): void {
    this.#ticket.cancel();
  }

  // oxlint-disable-next-line unicorn/no-thenable -- being awaitable is the point
  then<A = T, B = never>(
    onDone?: ((value: T) => A | PromiseLike<A>) | null,
    onFailed?: ((reason: unknown) => B | PromiseLike<B>) | null,
  ): Promise<A | B> {
    return this.#watched().then(onDone, onFailed);
  }

  catch<B = never>(onFailed?: ((reason: unknown) => B | PromiseLike<B>) | null): Promise<T | B> {
    return this.#watched().catch(onFailed);
  }

  finally(onSettled?: (() => void) | null): Promise<T> {
    return this.#watched().finally(onSettled);
  }

  #watched(): Promise<T> {
    if (this.#promise) return this.#promise;
    const scope = this.#scope as Scope;
    const ticket = this.#ticket;
    let resolve: (value: T) => void;
    let reject: (reason: unknown) => void;
    this.#promise = new Promise<T>((done, failed) => {
      resolve = done;
      reject = failed;
    });
    scope.watch(ticket, (outcome) => {
      const { thrown, value } = unpack(outcome, ticket.uid, scope.run.dir);
      if (thrown) reject(value);
      else resolve(value as T);
    });
    return this.#promise;
  }
}

export function unpack({ state, value, held }: Outcome, uid: string, dir: string): Held {
  try {
    const result = held ?? { thrown: state !== "done", value: decode(value, { dir }) };
    if (result.thrown) noteOrigin(result.value, uid);
    return result;
  } catch (error) {
    return { thrown: true, value: error };
  }
}

/** A value, or the same with futures in any of its places. */
export type Deferred<T> =
  | T
  | Future<T>
  | (T extends (...args: never[]) => unknown
      ? never
      : T extends object
        ? { [K in keyof T]: Deferred<T[K]> }
        : never);

export type DeferredArguments<Args extends unknown[]> = { [K in keyof Args]: Deferred<Args[K]> };

const NO_TICKETS: Ticket[] = [];

export interface PackedArguments {
  args: Encoded;
  dependencies: Ticket[];
  refusal: Encoded | undefined;
}

/** Copies the arguments as they are now, with a placeholder for each future among them. */
export function packArguments(args: unknown[], scope: Scope): PackedArguments {
  // The array is the call's own, and its items cannot change.
  if (isSimple(args)) return { args: args as Encoded, dependencies: NO_TICKETS, refusal: undefined };
  const { dir } = scope.run;
  let numbers: Map<Ticket, number> | undefined;
  const placeholder = (value: object): number | undefined => {
    const ticket = value instanceof Future ? Future.ticketOf(value, scope) : undefined;
    if (!ticket) return undefined;
    numbers ??= new Map();
    if (!numbers.has(ticket)) numbers.set(ticket, numbers.size);
    return numbers.get(ticket);
  };
  try {
    const encoded = encode(args, { dir, label: "arguments", placeholder });
    return { args: encoded, dependencies: numbers ? [...numbers.keys()] : [], refusal: undefined };
  } catch (error) {
    return { args: describe(args), dependencies: [], refusal: describe(error) };
  }
}

/** For values that are only shown, and for errors: nothing about them may fail. */
export function describe(value: unknown, dir?: string): Encoded {
  try {
    return encode(value, { dir, lenient: true });
  } catch (error) {
    return { $: "opaque", text: `[unreadable: ${String(error)}]` };
  }
}
