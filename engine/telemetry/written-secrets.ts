// Keeps secrets that are written into code or settings out of what is meant to be published. It goes by their looks.
import path from "node:path";

const SECRET_FILE = /(^|[._-])(env|dotenv|secrets?|credentials?|passwords?|api[_-]?keys?)([._-]|$)/i;
/** As in `API_KEY = "…"`, `apiKey: "…"`, `token: str = "…"` and `environ["HF_TOKEN"] = "…"`. */
const ASSIGNED =
  /((?:(?:api|access|private|secret|auth|license)[_-]?key|token|secret|passw(?:or)?d)["'\]]*\s*(?::\s*\w+\s*)?(?:[:=,]|\?\?|\|\|)\s*[bfr]?(["'`]))[^\s"'`]{8,}(?=\2)/gi;
const CONSTANT = /(\b[A-Z\d_]*_KEY["'\]]*\s*(?::\s*\w+\s*)?[:=,]\s*(["'`]))[^\s"'`]{16,}(?=\2)/g;
const ISSUED = /\b(?:sk-|hf_|gh[pousr]_|github_pat_|xox[abp]-|AKIA|AIza)[\w-]{16,}/g;
const IN_URL = /(\b[a-z][\w+]{1,20}:\/\/[^\s:/@"']+:)[^\s/@"']+(?=@)/gi;

const HIDDEN = "[hidden]";

/** Such a file is named, and never quoted. */
export function mayHoldSecrets(file: string, text: string): boolean {
  // In Python, `env.py` is as often a simulation's environment.
  const name = path.basename(file).replace(/(^|_)env\.py$/, "");
  return SECRET_FILE.test(name) || /-----BEGIN [A-Z ]*PRIVATE KEY/.test(text);
}

export function hideWrittenSecrets(text: string): string {
  const hidden = [ASSIGNED, CONSTANT, IN_URL].reduce((rest, form) => rest.replace(form, `$1${HIDDEN}`), text);
  return hidden.replace(ISSUED, HIDDEN);
}
