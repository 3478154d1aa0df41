// The script that finds Node and Flowscope on the far machine. It reaches `sh` through stdin, so no login shell
// parses it and no path needs a second quoting.
import os from "node:os";
import { MIN_NODE } from "../../system/installation.ts";
import { shellQuote } from "../../system/shell-quote.ts";
import { GREETING_MARK } from "./wire.ts";

/** One group, so that sh has read all of it before anything runs, and the rest of stdin is the relay's. */
export function bootstrapScript(workspace: string): string {
  // The user's own shell has put this machine's home in the place of an unquoted ~.
  const inHome = `${workspace}/`.startsWith(`${os.homedir()}/`);
  const paths = [workspace, ...(inHome ? [`~${workspace.slice(os.homedir().length)}`] : [])];
  const enter = paths.map((folder) => `CDPATH= cd -P -- ${shellPath(folder)} 2>/dev/null`).join(" || ");
  const [major, minor] = MIN_NODE.split(".");
  return String.raw`{
greet() { printf '\n${GREETING_MARK}{"kind":"%s"%s}\n' "$1" "$2"; exit 1; }

# Sites put Slurm and modules into the environment of a login shell, which ssh starts for no command.
# Every kind of shell takes "-l" alone with a command on stdin, and may hand both on to another shell.
if saved=$(mktemp); then
  echo "exec sh -c 'export -p >\"\$FLOWSCOPE_LOGIN\"'" | FLOWSCOPE_LOGIN=$saved "$SHELL" -l >/dev/null 2>&1
  command . "$saved" 2>/dev/null
  rm -f "$saved"
  unset FLOWSCOPE_LOGIN
fi

cd "$HOME"
${enter} || greet no-workspace

flowscope_node= flowscope_old=
for candidate in "$FLOWSCOPE_NODE" "$(command -v node)" "$HOME"/.local/bin/node "$HOME"/.nvm/versions/node/*/bin/node; do
  candidate_version=$("$candidate" --version 2>/dev/null </dev/null | tr -cd 0-9.)
  [ -n "$candidate_version" ] || continue
  if echo "$candidate_version" | awk -F. '{ exit !($1 > ${major} || ($1 == ${major} && $2 >= ${minor})) }'; then
    flowscope_node=$candidate
    break
  fi
  flowscope_old=$candidate_version
done
[ -n "$flowscope_node" ] || greet no-node ",\"system\":\"$(uname -sm)\",\"node\":\"$flowscope_old\""

flowscope_lack=no-flowscope
start() {
  [ -f "$1" ] || return
  flowscope_relay=$(dirname "$(readlink -f "$1")")/ssh-relay.js
  [ -f "$flowscope_relay" ] && exec "$flowscope_node" "$flowscope_relay"
  flowscope_lack=old-flowscope
}
start node_modules/flowscope/dist/cli.js
# In a folder above, such as /scratch, anyone may have left a program.
flowscope_folder=$PWD
while [ "$flowscope_folder" != / ] && [ "$flowscope_folder" != // ]; do
  flowscope_folder=$(dirname "$flowscope_folder")
  [ -O "$flowscope_folder/node_modules" ] && start "$flowscope_folder/node_modules/flowscope/dist/cli.js"
done
start "$(command -v flowscope)"
start "$HOME/.local/bin/flowscope"
greet $flowscope_lack
}
`;
}

/** A leading `~` or `~name` is left for the shell. All else is text. */
function shellPath(folder: string): string {
  const [, home = "", rest = ""] = /^(~[\w.-]*(?:\/|$))?(.*)$/s.exec(folder) ?? [];
  if (rest === "") return home;
  const anchor = home || (rest.startsWith("/") ? "" : "./");
  return anchor + shellQuote(rest);
}
