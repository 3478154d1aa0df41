import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { createBirpc } from "birpc";
import { WebSocket } from "ws";

/** The longest that a host leaves a trivial question unanswered, while it indexes a run and while it forks it. */
export async function stalls(url, id, forkAt) {
  const { port, search } = new URL(url);
  const socket = new WebSocket(`ws://127.0.0.1:${port}/rpc${search}`);
  await once(socket, "open");
  const host = createBirpc(
    { changed() {} },
    {
      post: (text) => socket.send(text),
      on: (receive) => socket.on("message", receive),
      serialize: JSON.stringify,
      deserialize: JSON.parse,
    },
  );
  const reaches = async (run, status) => {
    while ((await host.overview(run)).status !== status) await sleep(50);
  };
  const longest = async (work) => {
    let [ms, over] = [0, false];
    const working = work().finally(() => (over = true));
    while (!over) {
      const asked = performance.now();
      await host.workspace();
      ms = Math.max(ms, performance.now() - asked);
      await sleep(2);
    }
    await working;
    return ms;
  };
  try {
    return {
      indexing: await longest(() => reaches(id, "done")),
      forking: await longest(async () =>
        reaches(await host.fork(id, { at: forkAt, state: {}, settings: {}, detach: false }), "done"),
      ),
    };
  } finally {
    socket.close();
  }
}
