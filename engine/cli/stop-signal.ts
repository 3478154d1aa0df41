import { EXIT } from "./terminal.ts";

/** SIGHUP comes when the terminal is closed, or its SSH connection is lost. */
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** Gives the way to stop listening. */
export function onStopSignals(stop: (exitCode: number) => void): () => void {
  const listener = (signal: NodeJS.Signals): void =>
    stop(signal === "SIGINT" ? EXIT.interrupt : EXIT.terminated);
  for (const signal of SIGNALS) process.on(signal, listener);
  return () => SIGNALS.forEach((signal) => process.off(signal, listener));
}

/** Only the first signal is caught, so a second Ctrl-C ends the process at once. */
export function onStopSignal(stop: (exitCode: number) => void): () => void {
  const stopListening = onStopSignals((exitCode) => {
    stopListening();
    stop(exitCode);
  });
  return stopListening;
}
