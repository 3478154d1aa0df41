// The host of an exported page: the same index and queries, on another store, in a web worker. Its first message is the
// archive. The bundle has no file system, so an import of one fails the build.
import path from "node:path";
import { createBirpc } from "birpc";
import type { Answers } from "../../views/panes/answering.ts";
import type { RunQueries, WindowFunctions } from "../../views/protocol.ts";
import { runQueries } from "../../views/queries.ts";
import { unpack } from "./archive-files.ts";
import { ArchiveStore } from "./archive-store.ts";
import { loadSqlite } from "./sqlite.ts";

async function serve(archive: Blob): Promise<void> {
  const { header, files } = unpack(Buffer.from(await archive.arrayBuffer()));
  const store = new ArchiveStore(
    files,
    header.runs,
    await loadSqlite(),
    (changes) => void page.changed(changes),
  );
  const name = path.basename(header.workspace);
  const functions: Answers<RunQueries> = {
    ...runQueries(store),
    workspace: () => ({ path: header.workspace, name, trusted: false, preferences: {}, exported: true }),
  };
  postMessage(header);
  const page = createBirpc<WindowFunctions, Answers<RunQueries>>(functions, {
    eventNames: ["changed"],
    post: (text: string) => postMessage(text),
    on(receive: (text: string) => unknown) {
      onmessage = ({ data }: MessageEvent<string>) => receive(data);
    },
    serialize: (message: { e?: Error }) =>
      JSON.stringify(message.e ? { ...message, e: { message: message.e.message } } : message),
    deserialize: JSON.parse,
  });
}

onmessage = ({ data }: MessageEvent<Blob>) => void serve(data).catch(reportError);
