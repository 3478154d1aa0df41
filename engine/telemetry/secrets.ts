const SECRET_NAME = /KEY|TOKEN|SECRET|PASSWORD/i;
/** Shorter values are placeholders, such as vLLM's "EMPTY", and may be ordinary words. */
const MIN_LENGTH = 8;
const MAX_DEPTH = 5;

/** As in `TOKENIZER`, `MAX_TOKENS` and `SSH_KEY_PATH`. */
const OTHER_NAME = /TOKENIZ|TOKENS$|KEY(BOARD|WORD)|KEYRING|_(PATH|FILE|DIR|NAME)$/i;
const NUMBER = /^([\d.eE+-]{1,15}|[\d.]+)$/;
/** As in `OPENAI_API_KEY=anything`, for a local server. */
const WORD = /^[A-Za-z]{1,15}$/;
/** As in `SORT_KEY=formation_energy` and `RUN_KEY=Cu-Ni-2024`. */
const WORDS = /^(?!sk-)([A-Za-z]{1,15}|\d{1,4})([-_./ ]([A-Z]?[a-z]{1,15}|[A-Z]{1,15}|\d{1,4}))*$/;

type Environment = Record<string, string | undefined>;

function secretsIn(env: Environment): [name: string, value: string][] {
  // Names first: reading a value of the environment is slow.
  return Object.keys(env)
    .filter((name) => SECRET_NAME.test(name))
    .map((name): [string, string] => [name, String(env[name]).trim()])
    .filter(([, value]) => value.length >= MIN_LENGTH);
}

/** Those that are to be masked even in results, where a false alarm would hide what the user came to see. */
export function keysIn(env: Environment): [name: string, value: string][] {
  return secretsIn(env).filter(([name, value]) => {
    if (OTHER_NAME.test(name) || NUMBER.test(value)) return false;
    if (/PASSWORD|SECRET/i.test(name)) return true;
    return !(/API_?KEY|TOKEN/i.test(name) ? WORD : WORDS).test(value);
  });
}

/** Gives a function that replaces each secret of the environment with the name of its variable. */
export function secretHider(env: Environment = process.env): (text: string) => string {
  // The longest first, since it may contain another.
  const secrets = secretsIn(env).sort(([, a], [, b]) => b.length - a.length);
  return (text) => secrets.reduce((hidden, [name, value]) => hidden.replaceAll(value, `[${name}]`), text);
}

/** How much of a text that is still streaming can be shown: an end that may be the start of a secret must wait. */
export function safeLength(text: string): number {
  const starts = secretsIn(process.env).map(([, value]) => {
    let at = Math.max(0, text.length - value.length + 1);
    const whole = text.lastIndexOf(value);
    if (whole !== -1) at = Math.max(at, whole + value.length);
    while (at < text.length && !value.startsWith(text.slice(at))) at++;
    return at;
  });
  return Math.min(text.length, ...starts);
}

/** A server may quote the key that it refused. The error is changed in place, since it goes on to the journal. */
export function hideSecretsIn(error: unknown, hide = secretHider(), depth = 0): void {
  if (typeof error !== "object" || error === null || ArrayBuffer.isView(error) || depth > MAX_DEPTH) return;
  for (const key of Object.getOwnPropertyNames(error)) {
    const value: unknown = Reflect.get(error, key);
    if (typeof value === "string") Reflect.set(error, key, hide(value));
    else hideSecretsIn(value, hide, depth + 1);
  }
}
