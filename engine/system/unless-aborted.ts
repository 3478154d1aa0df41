/** Gives up on work that heeds no signal, such as a campaign's top level. The caller has to end that work. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  return new Promise((resolve, reject) => {
    if (signal?.aborted) reject(signal.reason);
    signal?.addEventListener("abort", () => reject(signal.reason));
    work.then(resolve, reject);
  });
}
