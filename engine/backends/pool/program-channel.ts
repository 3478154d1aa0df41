// A Python command's function only says what to run. The program is run here, beside its worker, by the same code
// as a TypeScript command's.
import type { AsyncContext } from "../../flow/async-context.ts";
import type { JobResult } from "../../flow/backend.ts";
import { describe } from "../../flow/future.ts";
import type { Note, Scope } from "../../flow/scope.ts";
import { now } from "../../system/clock.ts";
import { decode } from "../../values/decode.ts";
import { encode } from "../../values/encode.ts";
import { tagged, type Encoded } from "../../values/encoded.ts";
import type { CommandSpec } from "../commands/command.ts";
import { runProgram } from "../commands/program.ts";
import { blameFullDisk } from "../os/full-disk.ts";
import type { Hello, JobMessage } from "../protocol/messages.ts";
import { Attempt } from "../worker/invoker.ts";
import type { Spawn } from "./channel.ts";

const PROGRAM = "flowscope._command:Program";
const RESULT = "flowscope._command:CommandResult";

export function withPrograms(spawn: Spawn): Spawn {
  return (events) => {
    let hello: Hello;
    let latest: JobMessage;
    let running: { attempt: Attempt; ended: Promise<void> } | undefined;
    let reason: Encoded | undefined;
    const stop = (why: Encoded): void => running && Attempt.abort(running.attempt, decode(why));
    const channel = spawn({
      ...events,
      message(message) {
        if (!("result" in message) || !isProgram(message.result)) return events.message(message);
        const answer = (result: JobResult): void => {
          running = undefined;
          events.message({ ...message, result: { ...result, last: message.result.last } });
        };
        if (reason !== undefined) return answer({ at: now(), thrown: true, value: reason });
        const attempt = new Attempt(latest.work, hello.workDir);
        const note = (made: Note): void => events.message({ t: "note", job: message.job, note: made });
        running = { attempt, ended: run(message.result.value, attempt, latest, hello, note).then(answer) };
      },
      exit(how) {
        if (!running) return events.exit(how);
        void running.ended.then(() => events.exit(how));
      },
    });
    return {
      ...channel,
      send(message) {
        if (message.t === "hello") hello = message;
        if (message.t === "job") {
          latest = message;
          reason = undefined;
        }
        if (message.t === "abort" && message.job === latest.job) {
          reason = message.reason;
          stop(reason);
        }
        channel.send(message);
      },
      kill() {
        stop(null);
        channel.kill();
      },
    };
  };
}

function isProgram({ value }: JobResult): boolean {
  const tag = tagged(value);
  return tag?.$ === "python" && tag.class === PROGRAM;
}

async function run(
  program: Encoded,
  context: Attempt,
  { work }: JobMessage,
  hello: Hello,
  note: Scope["note"],
): Promise<JobResult> {
  const { dir } = hello.run;
  const ambient: AsyncContext = {
    scope: { run: hello.run, note } as Scope,
    task: { context, execution: work.execution, cached: work.cached },
  };
  try {
    const { spec, hidden } = decode(program, { dir }) as { spec: CommandSpec; hidden: (string | null)[] };
    const { exitCode, ...rest } = await runProgram(spec, ambient, hidden);
    const fields = encode({ exit_code: exitCode, ...rest }, { dir, label: "result" });
    return {
      at: now(),
      thrown: false,
      value: { $: "python", type: "dataclass", class: RESULT, value: fields },
    };
  } catch (error) {
    const blamed = Attempt.aborted(context)
      ? error
      : blameFullDisk(error, [...Attempt.folders(context), dir]);
    return { at: now(), thrown: true, value: describe(blamed, dir) };
  }
}
