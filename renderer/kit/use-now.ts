import { useEffect, useState } from "react";
import { useConnection } from "../connection/connection.ts";

/** The time, which moves on only while work is live. With no connection, that work may have ended long ago. */
export function useNow(isLive: boolean): number {
  const ticking = useConnection(({ state }) => isLive && state !== "lost");
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    if (!ticking) return;
    const timer = setInterval(() => setNow(Date.now()), 100);
    return () => clearInterval(timer);
  }, [ticking]);
  return now;
}
