import { setTimeout as sleep } from "node:timers/promises";
import { electronBinary, hasDisplay, startDesktop } from "../../host/desktop.ts";
import { failed, ok, warning, type Finding } from "./finding.ts";

const MAX_WAIT_MS = 60_000;
const USE_BROWSER = "`flowscope open --browser` gives the same app.";

export async function checkDesktop(): Promise<Finding> {
  if (!hasDisplay(process.platform, process.env))
    return warning(
      "There is no display, so no window can open here.",
      "From your own machine, use `flowscope open --ssh HOST --workspace DIR`.",
    );
  const binary = electronBinary();
  if (!binary)
    return warning(
      "Electron's binary has not been fetched.",
      `\`flowscope open\` fetches it. Without it, ${USE_BROWSER}`,
    );
  const desktop = startDesktop(binary, "nothing", () => {});
  const late = sleep(
    MAX_WAIT_MS,
    { problem: `Electron did not start in ${MAX_WAIT_MS / 1000} s`, fix: null },
    { ref: false },
  );
  const failure = await Promise.race([desktop.ended, late]);
  desktop.kill();
  if (!failure) return ok(`Electron starts, from ${binary}.`);
  const general = "Install any library that it names, with the system's package manager.";
  return failed(`${failure.problem}.`, `${failure.fix ?? general}\nMeanwhile, ${USE_BROWSER}`);
}
