// The host of an exported page: the same index and queries, in a web worker. Its first message is the archive.
import { createBirpc } from "birpc";
import type { RunQueries, WindowFunctions } from "../../views/protocol.ts";
import { hostQueries } from "../../views/queries.ts";
import { WorkspaceIndex } from "../../store/index/workspace-index.ts";
import { mount } from "./files.ts";
import { loadSqlite } from "./sqlite.ts";

async function serve(archive: Blob): Promise<void> {
  const header = mount(Buffer.from(await archive.arrayBuffer()));
  await loadSqlite();
  let page: WindowFunctions | undefined;
  const index = new WorkspaceIndex(header.workspace, (changes) => page?.changed(changes));
  const queries = hostQueries(header.workspace, index);
  const functions: RunQueries = { ...queries, workspace: () => ({ ...queries.workspace(), exported: true }) };
  postMessage(header);
  page = createBirpc<WindowFunctions, RunQueries>(functions, {
    eventNames: ["changed"],
    post: (text: string) => postMessage(text),
    on: (receive: (text: string) => unknown) =>
      (onmessage = ({ data }: MessageEvent<string>) => receive(data)),
    serialize: (message: { e?: Error }) =>
      JSON.stringify(message.e ? { ...message, e: { message: message.e.message } } : message),
    deserialize: JSON.parse,
  });
}

onmessage = ({ data }: MessageEvent<Blob>) => void serve(data).catch(reportError);
