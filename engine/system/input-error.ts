/** The user's call or file is wrong. Its message is the whole story, so it is shown with no stack. */
export class InputError extends Error {
  override readonly name = "InputError";
}

/** By name, since the class does not survive a thread's boundary. */
export function isInputError(error: unknown): error is InputError {
  return error instanceof Error && error.name === "InputError";
}
