import type { ReactNode } from "react";
import { useConnection } from "../connection/connection.ts";
import { logInAgain, useLink } from "../connection/link.ts";

export function ConnectionLost(): ReactNode {
  const lost = useConnection(({ state }) => state === "lost");
  const { link, ended } = useLink();
  if (!lost) return null;
  if (!link)
    return (
      <p className="connection-lost" role="alert">
        The connection to Flowscope is lost, and what you see may be old. Trying again… If Flowscope was
        restarted, open the new address that it printed.
      </p>
    );
  const { destination, status, reason } = link;
  const next = {
    up: "Trying again…",
    reconnecting: "Trying again…",
    "logging-in": "Logging in. If ssh asks for something, answer it in the terminal.",
    waiting: (
      <>
        You need to log in.{" "}
        <button className="button" onClick={logInAgain}>
          Log in again
        </button>
      </>
    ),
  };
  return (
    <p className="connection-lost" role="alert">
      The link to {destination} is down. Runs do not need it, but what you see may be old.{" "}
      {ended ? (
        <>
          The command <code>flowscope open --ssh</code> has ended: run it again.
        </>
      ) : (
        <>
          {next[status]} {reason && <span className="link-reason">{reason}</span>}
        </>
      )}
    </p>
  );
}

/** Two windows may show workspaces of one name, of which only one is on the cluster. */
export function RemoteName(): ReactNode {
  const link = useLink((state) => state.link);
  if (!link) return null;
  const { destination, machine } = link;
  return (
    <p className="remote-name muted clip">
      On {destination}
      {!destination.includes(machine) && ` (${machine})`}, over SSH
    </p>
  );
}
