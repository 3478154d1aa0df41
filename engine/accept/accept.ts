// Asks for a proposal, checks it, and asks again with the reason, up to a limit.
//
// It knows only values and the OpenTelemetry API, so it works outside a run too. All that it decides is in its spans
// and events, from which the store reads decisions.
import { SpanStatusCode, trace, type Attributes, type Span } from "@opentelemetry/api";
import { logs, type LogRecord } from "@opentelemetry/api-logs";
import { copy } from "../values/decode.ts";
import { messageOf } from "../values/thrown-message.ts";
import { ACCEPT, EVALUATION } from "./names.ts";
import { NotAccepted, rejectionIn, type Attempt, type Rejection } from "./rejection.ts";

/** It rejects by throwing `Rejected` or a zod error, or by returning `false`. */
export type Check<T> = (value: T) => unknown;

export interface AcceptOptions<T> {
  /** Run in order, up to the first that rejects. */
  checks?: Record<string, Check<T>>;
  /** Default 1. */
  maxAttempts?: number;
  /** Gives the value when every attempt was rejected. It is not checked. */
  fallback?: (attempts: readonly Attempt<T>[]) => T | PromiseLike<T>;
}

export interface Decision<T> {
  value: T;
  disposition: "accepted" | "fallback";
  attempts: Attempt<T>[];
}

/** `Earlier` is `T`, kept apart so that naming the parameter does not stop `T` from being inferred. */
type Produce<T, Earlier> = (earlier: readonly Attempt<Earlier>[]) => T | PromiseLike<T>;

/** Asks `produce` until a proposal passes every check, and records each proposal and each check. */
export async function accept<T, Earlier = T>(
  name: string,
  produce: Produce<T, Earlier>,
  options: AcceptOptions<T> = {},
): Promise<Decision<T>> {
  const { checks = {}, maxAttempts = 1, fallback, ...unknown } = options;
  const wrong = (what: string): TypeError => new TypeError(`accept("${name}"): ${what}`);
  const [stray] = Object.keys(unknown);
  if (stray) throw wrong(`there is no option "${stray}". Its options are checks, maxAttempts and fallback.`);
  if (!Number.isInteger(maxAttempts) || maxAttempts < 1)
    throw wrong("maxAttempts must be a whole number from 1.");
  if (!checks || Array.isArray(checks) || typeof checks !== "object")
    throw wrong("checks must be an object of named functions.");
  for (const [label, given] of Object.entries({
    ...checks,
    produce,
    ...(fallback === undefined ? {} : { fallback }),
  })) {
    if (typeof given !== "function") throw wrong(`${label} must be a function.`);
  }

  return inSpan(
    `accept ${name}`,
    { [ACCEPT.name]: name, [ACCEPT.maxAttempts]: maxAttempts },
    async (span) => {
      const attempts: Attempt<T>[] = [];
      while (attempts.length < maxAttempts) {
        const number = attempts.length + 1;
        span.setAttribute(ACCEPT.usedAttempts, number);
        const attempt = await inSpan(`accept.attempt ${name}`, { [ACCEPT.attempt]: number }, () =>
          propose(() => produce(frozen(attempts) as readonly Attempt<never>[]), checks),
        );
        attempts.push(attempt);
        if (attempt.rejectedBy !== null) continue;
        span.setAttribute(ACCEPT.disposition, "accepted");
        return { value: attempt.value as T, disposition: "accepted", attempts };
      }
      if (!fallback) {
        span.setAttribute(ACCEPT.disposition, "not_accepted");
        throw new NotAccepted(name, attempts);
      }
      const value = await fallback(frozen(attempts));
      emit({ eventName: ACCEPT.fallbackEvent, body: value as LogRecord["body"] });
      span.setAttribute(ACCEPT.disposition, "fallback");
      return { value, disposition: "fallback", attempts };
    },
  );
}

async function propose<T>(
  produce: () => T | PromiseLike<T>,
  checks: Record<string, Check<T>>,
): Promise<Attempt<T>> {
  let value: T | undefined;
  let running: string | undefined;
  let rejection: Rejection | undefined;
  try {
    value = await produce();
    emit({ eventName: ACCEPT.proposalEvent, body: value as LogRecord["body"] });
    for (const [name, check] of Object.entries(checks)) {
      running = name;
      if ((await check(value)) === false) {
        rejection = { rejectedBy: name, reason: `The check ${name} returned false.` };
        break;
      }
      evaluated(name);
    }
  } catch (error) {
    rejection = rejectionIn(error, running);
    if (!rejection) throw error;
  }
  if (!rejection) return { value, rejectedBy: null, reason: null };
  evaluated(rejection.rejectedBy, rejection.reason);
  // A copy, since `produce` may change the same object and offer it again.
  return { value: snapshot(value), ...rejection };
}

function evaluated(check: string, reason?: string): void {
  const verdict =
    reason === undefined
      ? { [EVALUATION.label]: "pass" }
      : { [EVALUATION.label]: "fail", [EVALUATION.explanation]: reason };
  emit({ eventName: EVALUATION.event, attributes: { [EVALUATION.name]: check, ...verdict } });
}

function emit(record: LogRecord): void {
  logs.getLogger("flowscope").emit(record);
}

function inSpan<R>(name: string, attributes: Attributes, body: (span: Span) => Promise<R>): Promise<R> {
  return trace.getTracer("flowscope").startActiveSpan(name, { attributes }, async (span) => {
    try {
      return await body(span);
    } catch (error) {
      const { name: type, is_bubble_up: steering } = Object(error) as Error & { is_bubble_up?: boolean };
      // Neither a cancellation nor a graph's question is an error.
      if (type !== "AbortError" && !steering)
        span.setStatus({ code: SpanStatusCode.ERROR, message: messageOf(error) });
      throw error;
    } finally {
      span.end();
    }
  });
}

function snapshot<T>(value: T): T {
  try {
    return copy(value);
  } catch {
    // What the codec cannot carry is still a proposal.
    return value;
  }
}

function frozen<T>(attempts: Attempt<T>[]): readonly Attempt<T>[] {
  const copies = attempts.map((attempt) => {
    const value = snapshot(attempt.value);
    if (value !== attempt.value) freezeData(value);
    return Object.freeze({ ...attempt, value });
  });
  return Object.freeze(copies);
}

/** Instances are left alone: typed arrays cannot be frozen, and LangChain writes ids into messages. */
function freezeData(value: unknown): void {
  const data = Array.isArray(value) || (value != null && Object.getPrototypeOf(value) === Object.prototype);
  if (data && !Object.isFrozen(value)) Object.values(Object.freeze(value) as object).forEach(freezeData);
}
