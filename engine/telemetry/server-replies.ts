// What a model's server really sent under status 200. Clients trip over a login page or an error there, and drop it.
import { asyncContext } from "../flow/async-context.ts";
import type { Scope } from "../flow/scope.ts";

const MODEL_PATH = /\/((chat\/)?completions|responses|messages|api\/(chat|generate))$/;
/** Streams of events have types of their own, and are left alone. */
const WHOLE_REPLY = /^(text\/(html|plain)|application\/json|$)/;
const MAX_KEPT_BYTES = 8192;
const MAX_QUOTED = 200;

interface Reply {
  server: string;
  bytes: Buffer;
}

/** For each scope in which model calls are open. */
const watched = new WeakMap<Scope, { calls: number; replies: Reply[] }>();
let installed = false;

/** Clients take `fetch` as they are made, so call it before any is. Requests and replies pass unchanged. */
export function watchFetch(): void {
  if (installed) return;
  installed = true;
  const { fetch } = globalThis;
  globalThis.fetch = (...request) => {
    const scope = asyncContext.getStore()?.scope;
    const replies = scope && watched.get(scope)?.replies;
    return replies ? fetch(...request).then((response) => tapped(response, replies)) : fetch(...request);
  };
}

export function callBegan(scope: Scope): void {
  const open = watched.get(scope) ?? { calls: 0, replies: [] };
  open.calls++;
  watched.set(scope, open);
}

/** For a call that has no answer, gives what was wrong with a reply in its scope, if anything was. */
export function callEnded(scope: Scope, answered: boolean): string | undefined {
  const open = watched.get(scope);
  if (!open) return undefined;
  open.calls--;
  if (open.calls === 0) watched.delete(scope);
  // Those of calls that are side by side may be told apart only by their faults.
  const faulty = open.replies.filter(faultOf);
  const taken = answered ? undefined : faulty.pop();
  open.replies.splice(0, Infinity, ...faulty, ...open.replies.filter(({ bytes }) => bytes.length === 0));
  return taken && faultOf(taken);
}

function tapped(response: Response, replies: Reply[]): Response {
  const { body, url, status, headers, redirected } = response;
  const whole = status === 200 && WHOLE_REPLY.test(headers.get("content-type") ?? "") && URL.canParse(url);
  // A portal sends a client on to its login page.
  if (!body || !whole || !(redirected || MODEL_PATH.test(new URL(url).pathname))) return response;
  const reply = { server: url.replace(/[?#].*/, "").replace(MODEL_PATH, ""), bytes: Buffer.alloc(0) };
  replies.push(reply);
  const tap = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, onward) {
      const { bytes } = reply;
      if (bytes.length < MAX_KEPT_BYTES)
        reply.bytes = Buffer.concat([bytes, chunk.subarray(0, MAX_KEPT_BYTES)]);
      onward.enqueue(chunk);
    },
  });
  const same = { url: { value: url }, redirected: { value: redirected } };
  return Object.defineProperties(new Response(body.pipeThrough(tap), response), same);
}

function faultOf({ server, bytes }: Reply): string | undefined {
  const text = bytes.toString().trim();
  const other = `The server at ${server} sent something other than a chat completion`;
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    // Of a long reply only the start is here, and some servers give their streams the wrong type.
    if (/^(data:|event:|:|$|\{.*\}\s*\n)/.test(text) || (text[0] === "{" && bytes.length >= MAX_KEPT_BYTES))
      return undefined;
    return `${other}, a reply that is not JSON: ${quoted(text)}. Check the base URL, and any proxy or login on the way.`;
  }
  const { error, choices, output, content, message, response } = Object(json) as Record<string, unknown>;
  if (error) {
    const { message: reason = error } = Object(error) as { message?: unknown };
    return `The server at ${server} sent an error with status 200: ${typeof reason === "string" ? reason : JSON.stringify(reason)}`;
  }
  const answers = Array.isArray(choices) ? choices.length > 0 : (output ?? content ?? response) !== undefined;
  if (answers || typeof message === "object") return undefined;
  return `${other}: ${quoted(text)}.`;
}

function quoted(text: string): string {
  const line = text.replace(/\s+/g, " ");
  return line.length > MAX_QUOTED ? `${line.slice(0, MAX_QUOTED)}…` : line;
}
