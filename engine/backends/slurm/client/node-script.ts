import { entryPath } from "../../../system/installation.ts";
import type { SlurmOptions } from "./options.ts";

/**
 * `module` is a function of the login shell. dash, which runs npx and npm's scripts, drops exported functions but keeps
 * the variable by which Lmod and Environment Modules both say where theirs is defined.
 */
const RESTORE_MODULE =
  'type module &>/dev/null || [ ! -r "$MODULESHOME/init/bash" ] || . "$MODULESHOME/init/bash"';
/** For a campaign that no login shell started. These may load a site's default modules, so only on demand. */
const START_MODULES =
  'type module &>/dev/null || for flowscope_file in /etc/profile.d/*{module,lmod}*.sh; do [ ! -r "$flowscope_file" ] || . "$flowscope_file"; done';

/**
 * The bash that runs the set-up lines and then Node. Only those lines are the user's: paths come as arguments.
 * They follow a command, where sbatch reads no more directives, and they get neither the arguments, which
 * `source` would pass on, nor the streams that a pilot talks over.
 */
export function nodeScript({ setup = [] }: SlurmOptions): string {
  return [
    "#!/bin/bash",
    'flowscope_node=("${@:2}")',
    'cd "$1" || exit',
    "set --",
    "exec 8<&0 9>&1 </dev/null >&2",
    ...(setup.length > 0 ? [RESTORE_MODULE] : []),
    ...(/(^|[\s;&|(])(module|ml)\s/.test(setup.join("\n")) ? [START_MODULES] : []),
    "set -e",
    `trap 'echo "The set-up stopped at: $BASH_COMMAND" >&2' ERR`,
    ...setup.flatMap((lines) => lines.split(/\r?\n/)),
    "",
    'exec "${flowscope_node[@]}" <&8 >&9 8<&- 9>&-',
    "",
  ].join("\n");
}

/** The script's arguments. Tasks get the campaign's working folder, as they do on a local backend. */
export function nodeWords({ nodePath = process.execPath }: SlurmOptions, entry: string): string[] {
  return [process.cwd(), nodePath, entryPath(entry)];
}
