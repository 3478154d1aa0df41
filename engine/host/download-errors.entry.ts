// Loaded before Electron's installer, which prints only an error's stack. That of `fetch` says "fetch failed", and
// leaves the refused proxy or the unknown certificate to its causes.
const plainFetch = globalThis.fetch;

function causesOf(error: unknown): string[] {
  if (!(error instanceof Error)) return [];
  return [error.message || ((error as NodeJS.ErrnoException).code ?? error.name), ...causesOf(error.cause)];
}

Error.stackTraceLimit = 0;
globalThis.fetch = (...request) =>
  plainFetch(...request).catch((error: unknown) => {
    throw new Error(causesOf(error).join(": "));
  });
