import type { MessageBoxSyncOptions, Rectangle } from "electron";

/** The window shows the host's page and nothing else. */
export function mayNavigate(hostUrl: string, target: string): boolean {
  return URL.canParse(target) && new URL(target).origin === new URL(hostUrl).origin;
}

/** A notebook's links open in the user's own programs. Any other scheme could start one that the notebook chooses. */
export function mayOpenOutside(target: string): boolean {
  return URL.canParse(target) && ["http:", "https:", "mailto:"].includes(new URL(target).protocol);
}

/** The page copies values to the clipboard and notifies, and needs nothing else of the machine. */
export function mayUse(permission: string): boolean {
  return permission === "clipboard-sanitized-write" || permission === "notifications";
}

/** The remembered place, unless its title bar would be on no screen. */
export function placeWindow(remembered: Rectangle | null, screens: Rectangle[]): Partial<Rectangle> {
  if (!remembered) return { width: 1440, height: 900 };
  const { x, y, width, height } = remembered;
  const middle = x + width / 2;
  const reachable = screens.some(
    (area) => middle >= area.x && middle < area.x + area.width && y >= area.y && y < area.y + area.height,
  );
  return reachable ? remembered : { width, height };
}

/** What to ask before the host goes. The first button goes ahead. Null when nothing would be lost. */
export function leavingQuestion(
  runs: number,
  action: "Quit" | "Open Folder",
  jobs = 0,
): MessageBoxSyncOptions | null {
  if (runs === 0) return null;
  const left = jobs === 0 ? "" : ` So do Slurm's batch jobs (${jobs}), which a resume takes over.`;
  return {
    type: "warning",
    message: runs === 1 ? "A run is in progress." : `${runs} runs are in progress.`,
    detail: `Runs that this window started will be interrupted, and keep their records. Detached runs go on.${left}`,
    buttons: [`Interrupt and ${action}`, "Keep Running"],
    defaultId: 1,
    cancelId: 1,
  };
}

/** The first button goes ahead. */
export const UNSAVED_QUESTION: MessageBoxSyncOptions = {
  type: "warning",
  message: "Some edits are not saved.",
  buttons: ["Discard Them", "Stay"],
  defaultId: 1,
  cancelId: 1,
};
