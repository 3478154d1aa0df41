import type { OutputStream } from "../../flow/output-files.ts";
import type { FromWorker, ToWorker } from "../protocol/messages.ts";

export interface ChannelEvents {
  message(message: FromWorker): void;
  /** What the worker's process wrote past JavaScript: native code, and programs that it started. */
  output(stream: OutputStream, data: Uint8Array): void;
  /** Called once. `how` completes "The worker …". */
  exit(how: string): void;
}

/** The transport to one worker. */
export interface Channel {
  readonly name: string;
  send(message: ToWorker): void;
  /** Delivers what the worker has said without waking this thread. */
  collect?(): void;
  /** Only a busy worker keeps the process alive. */
  hold(busy: boolean): void;
  kill(): void;
}

export type Spawn = (events: ChannelEvents) => Channel;
