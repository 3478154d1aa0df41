// Python cells speak the Jupyter protocol. This folder turns its messages into a kernel's events, and starts no process.
// python/flowscope/_notebook/bridge.py relays them as lines of JSON, on the pipes that a TypeScript kernel uses.
import type { MimeBundle } from "../document/document.ts";
import type { Variable } from "../kernel/messages.ts";

export type JupyterRequest =
  | { channel: "shell" | "stdin" | "control"; type: string; id: string; content: object }
  /** SIGINT, for the kernel and its programs. */
  | { type: "interrupt" };

export interface Display {
  data?: MimeBundle;
  metadata?: unknown;
  transient?: { display_id?: string };
}

/** What a cell did to the kernel's global names. */
export interface CellReport {
  failure: { ename: string; evalue: string } | null;
  read: string[];
  assigned: string[];
  removed: string[];
  variables: Omit<Variable, "cell">[];
}

export interface CompleteReply {
  matches?: string[];
  /** In code points. */
  cursor_start?: number;
  metadata?: { _jupyter_types_experimental?: { text: string; type: string }[] };
}

export interface InspectReply {
  data?: { "text/plain"?: string };
}

interface Contents {
  status: { execution_state: string };
  execute_input: object;
  stream: { name: string; text: string };
  display_data: Display;
  update_display_data: Display;
  execute_result: Display;
  clear_output: { wait: boolean };
  error: { ename: string; evalue: string; traceback: unknown };
  input_request: { prompt: string; password: boolean };
  complete_reply: CompleteReply;
  inspect_reply: InspectReply;
  // From our additions to the kernel.
  cell_report: CellReport;
  old_run: object;
  // From the bridge.
  ready: object;
  no_ipykernel: object;
  too_large: { bytes: number };
  exit: { code?: number; signal?: string };
}

/** `parent` is the id of the request that caused it. */
export type JupyterMessage = {
  [Type in keyof Contents]: { type: Type; content: Contents[Type]; parent: string | null };
}[keyof Contents];
