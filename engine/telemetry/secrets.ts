const SECRET_NAME = /KEY|TOKEN|SECRET|PASSWORD/i;
/** Shorter values are placeholders, such as vLLM's "EMPTY", and may be ordinary words. */
const MIN_LENGTH = 8;
const MAX_DEPTH = 5;

/** Gives a function that replaces each secret of the environment with the name of its variable. */
export function secretHider(env = process.env): (text: string) => string {
  // Names first: reading a value of the environment is slow.
  const secrets = Object.keys(env)
    .filter((name) => SECRET_NAME.test(name))
    .map((name) => [name, String(env[name]).trim()] as const)
    .filter(([, value]) => value.length >= MIN_LENGTH);
  return (text) => secrets.reduce((hidden, [name, value]) => hidden.replaceAll(value, `[${name}]`), text);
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
