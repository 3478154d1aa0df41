// Why the desktop shell does not start, and the remedy. None of them turns the sandbox off.
import path from "node:path";
import { shellQuote } from "../system/shell-quote.ts";

export interface Failure {
  /** A clause, with no full stop. */
  problem: string;
  fix: string | null;
}

export function downloadFailure(): Failure {
  return {
    problem: "Electron's binary is missing and could not be fetched",
    fix: "Behind a proxy, set HTTPS_PROXY, and NODE_EXTRA_CA_CERTS if it has a certificate of its own. ELECTRON_MIRROR names a mirror. With --browser nothing is fetched.",
  };
}

/** From what Chromium prints as it aborts. */
export function sandboxFailure(stderr: string, binary: string): Failure | undefined {
  if (stderr.includes("Running as root without"))
    return {
      problem: "Electron's sandbox does not work for root",
      fix: "Start Flowscope as an ordinary user.",
    };
  if (!/SUID sandbox helper|No usable sandbox|Failed to move to new namespace/.test(stderr)) return undefined;
  // AppArmor reads these characters in a path as a pattern.
  const pattern = binary.replace(/[\\"*?[\]{}^]/g, "\\$&");
  const profile = `abi <abi/4.0>, profile flowscope "${pattern}" flags=(unconfined) { userns, }`;
  const helper = shellQuote(path.join(path.dirname(binary), "chrome-sandbox"));
  return {
    problem: "This system does not let Electron set up its sandbox",
    fix: [
      "On Ubuntu 24.04 and later, an administrator can allow it for this one program:",
      `  printf '%s\\n' ${shellQuote(profile)} | sudo tee /etc/apparmor.d/flowscope`,
      "  sudo apparmor_parser --replace /etc/apparmor.d/flowscope",
      "On other systems, the sandbox's helper can be given to root:",
      `  sudo chown root ${helper} && sudo chmod 4755 ${helper}`,
    ].join("\n"),
  };
}
