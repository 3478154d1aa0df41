// Reaches a user who is looking elsewhere: by the tab's title, and by the browser's or the desktop's notifications.
import { Bell } from "lucide-react";
import { useEffect, useState, type ReactNode } from "react";
import { useQuery } from "../../connection/use-query.ts";
import { useWorkspace } from "../../connection/workspace.ts";
import { openRuns, useView } from "../../model/view-store.ts";
import { News, type Headline } from "./news.ts";

const permission = (): NotificationPermission => globalThis.Notification?.permission ?? "denied";

/** Draws a button only until the browser has been told whether it may notify. */
export function Attention(): ReactNode {
  const { name, exported } = useWorkspace();
  const { data: runs } = useQuery("runs", []);
  const [news] = useState(() => new News());
  const [asked, setAsked] = useState(permission() !== "default");
  const waiting = exported ? 0 : (runs?.filter(({ waitingFor }) => waitingFor !== null).length ?? 0);
  useEffect(() => {
    document.title = `${waiting > 0 ? `(${waiting}) ` : ""}${name} – Flowscope`;
  }, [name, waiting]);
  useEffect(() => {
    if (runs && !exported) news.in(runs, Date.now()).forEach(notify);
  }, [runs, exported, news]);
  if (asked || exported) return null;
  return (
    <button
      className="icon-button"
      aria-label="Notify me"
      title="Notify me when a run asks, reaches a limit, fails or ends"
      onClick={() => void Notification.requestPermission().then((answer) => setAsked(answer !== "default"))}
    >
      <Bell />
    </button>
  );
}

function notify({ run, tag, title, body }: Headline): void {
  const { runs, page } = useView.getState();
  const inSight = !document.hidden && document.hasFocus() && page === null && runs.includes(run);
  if (inSight || permission() !== "granted") return;
  try {
    new Notification(title, { body, tag }).addEventListener("click", () => {
      window.focus();
      openRuns([run]);
    });
  } catch {
    // Some browsers notify only from a service worker. The title still counts.
  }
}
