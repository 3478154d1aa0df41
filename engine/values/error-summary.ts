import { fileURLToPath } from "node:url";
import { packageRoot } from "../system/installation.ts";
import { tagged, unshare, type Encoded, type ErrorNode } from "./encoded.ts";
import { preview } from "./inspect.ts";
import { exceptionIn, pythonFrame } from "./python-traceback.ts";

export interface SourcePlace {
  file: string;
  line: number;
}

/** The one shape in which a failure is shown, whatever was thrown. */
export interface ErrorSummary {
  name: string;
  message: string;
  code: string | null;
  stack: string | null;
  /** The innermost line of the user's own code in the stack. */
  source: SourcePlace | null;
  cause: ErrorSummary | null;
  /** For a command that died of a Python exception: that exception, and the end of its stderr. */
  raised?: { title: string; stderr: string };
}

export function summarizeError(thrown: Encoded): ErrorSummary {
  return summarize(unshare(thrown));
}

function summarize(node: Encoded): ErrorSummary {
  const tag = tagged(node);
  if (tag?.$ !== "error") {
    const message = typeof node === "string" ? node : preview(node, 500);
    return { name: "Error", message, code: null, stack: null, source: null, cause: null };
  }
  const fields = new Map([...tag.entries, ...tag.hidden]);
  const code = fields.get("code");
  // An AggregateError, as LangGraph throws for parallel nodes, says nothing of its own about what went wrong.
  const errors = tag.lineage.includes("AggregateError") ? fields.get("errors") : undefined;
  const cause = fields.get("cause") ?? (Array.isArray(errors) ? errors[0] : undefined);
  const stderr = fields.get("stderr");
  const title = code === "exit" && typeof stderr === "string" ? exceptionIn(stderr) : undefined;
  const raised = title === undefined ? undefined : { title, stderr: stderr as string };
  return {
    name: tag.name === "Error" ? tag.lineage[0] || tag.name : tag.name,
    message: tag.message,
    code: typeof code === "string" ? code : null,
    stack: tag.stack,
    source: pythonFrame(raised?.stderr ?? ownFrames(tag)) ?? userFrame(tag.stack ?? ""),
    ...(raised && { raised }),
    cause: cause === undefined || tagged(cause)?.$ === "undefined" ? null : summarize(cause),
  };
}

/** Without the message, which may quote any traceback. */
function ownFrames({ stack, message }: ErrorNode): string {
  return stack?.replace(message, "") ?? "";
}

const FRAME = /^\s+at (?:async )?(?:.*? \()?((?:file:|\/|[A-Za-z]:\\).*?):(\d+):\d+\)?$/gm;

export function userFrame(stack: string): SourcePlace | null {
  for (const [, place = "", line] of stack.matchAll(FRAME)) {
    const file = pathOf(place);
    if (file === undefined) continue;
    const inside = file.startsWith(packageRoot) ? file.slice(packageRoot.length) : undefined;
    const ours = inside !== undefined && /^[\\/](dist|engine)[\\/](?!.*fixtures)/.test(inside);
    if (!ours && !/[\\/]node_modules[\\/]/.test(inside ?? file)) return { file, line: Number(line) };
  }
  return null;
}

function pathOf(place: string): string | undefined {
  try {
    return place.startsWith("file:") ? fileURLToPath(place) : place;
  } catch {
    // A message can quote a stack from anywhere, with URLs that name no file here.
    return undefined;
  }
}
