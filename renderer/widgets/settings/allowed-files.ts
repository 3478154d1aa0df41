/** The campaigns whose top level the user has agreed to run, in this window. Reading their settings does that. */
export const allowedFiles = new Set<string>();
