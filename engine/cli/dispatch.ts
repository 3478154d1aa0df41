import { CommanderError } from "commander";
import { isInputError } from "../system/input-error.ts";
import { createProgram } from "./program.ts";
import { EXIT, say } from "./terminal.ts";

const DISK_FAULTS = /^(EACCES|EPERM|EROFS|ENOSPC|EDQUOT|EFBIG)$/;

/** Carries out the command, and turns what it throws into a message and an exit code. */
export async function dispatch(): Promise<void> {
  // A reader that has seen enough, as `head` has, is no reason to stop a run.
  // Nor must a terminal that has hung up cut short the saving that follows.
  for (const stream of [process.stdout, process.stderr]) {
    stream.on("error", (error: NodeJS.ErrnoException) => {
      if (error.code !== "EPIPE" && error.code !== "EIO") throw error;
    });
  }

  try {
    await createProgram().parseAsync();
  } catch (error) {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? EXIT.success : EXIT.badInput;
    } else if (isInputError(error)) {
      say(`flowscope: ${error.message}`);
      process.exitCode = EXIT.badInput;
    } else if (DISK_FAULTS.test((error as NodeJS.ErrnoException).code ?? "")) {
      say(`flowscope: ${(error as Error).message}. Make room there, or use a folder that you can write to.`);
      process.exitCode = EXIT.badInput;
    } else {
      throw error;
    }
  }
}
