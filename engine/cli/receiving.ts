import { receiveInThread } from "../exchange/imports/import-thread.ts";
import { say } from "./terminal.ts";

/** Receives OTLP on the port, if there is one, for as long as `app` runs. */
export async function whileReceiving(
  workspace: string,
  port: number | undefined,
  app: () => Promise<void>,
): Promise<void> {
  const receiver = port === undefined ? undefined : await receiveInThread(workspace, port);
  if (receiver)
    say(`Receiving traces and logs. In the sender, set OTEL_EXPORTER_OTLP_ENDPOINT=${receiver.url}`);
  try {
    await app();
  } finally {
    await receiver?.close();
  }
}
