import type { SourcePlace } from "./error-summary.ts";

const FRAME = /^[ |]* File "(.+)", line (\d+)/gm;
const INSTALLED = /\/((site|dist)-packages|lib(64)?\/python\d[^/]*)\//;

/** The innermost line of the user's own code, which in a traceback is the last. */
export function pythonFrame(traceback: string): SourcePlace | null {
  const [, file, line] =
    [...traceback.matchAll(FRAME)].findLast(
      ([, path = ""]) => path.startsWith("/") && !INSTALLED.test(path),
    ) ?? [];
  return file === undefined ? null : { file, line: Number(line) };
}

/** The line that names the exception, in what an interpreter printed as it died. */
export function exceptionIn(stderr: string): string | undefined {
  const last = [...stderr.matchAll(FRAME)].at(-1);
  return last && /^[\p{ID_Continue}.<>]+(: .*)?$/mu.exec(stderr.slice(last.index))?.[0];
}
