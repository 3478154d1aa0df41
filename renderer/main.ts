// The page's entry. It is small, so that the host works on the first questions while the app's code still loads.
import "./kit/theme.css";
import "./kit/kit.css";
import { connect, useConnection } from "./connection/connection.ts";
import { prefetch } from "./connection/query-client.ts";
import { IN_CELL, useView } from "./model/view-store.ts";
import { momentId } from "./model/position.ts";
import { Runs } from "./app/runs-on-demand.ts";

const { runs, at, page } = useView.getState();
const shown = page === null ? runs : [];

const stopWatching = useConnection.subscribe(({ state }) => {
  if (state !== "open") return;
  stopWatching();
  prefetch("workspace", []);
  for (const id of shown) {
    prefetch("overview", [id]);
    prefetch("overview", [momentId(id, at)]);
    prefetch("metrics", [momentId(id, at)]);
  }
  if (!IN_CELL) prefetch("runs", []);
});
connect();

void import("./app/mount.tsx").then(({ mount }) => mount());
if (shown.length > 0) Runs.fetch();

// The first use of `Intl` takes about 30 ms. Here it falls in the wait for the code and the socket.
new Intl.DateTimeFormat().format(0);
