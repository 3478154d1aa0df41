import { Launcher } from "../launcher.ts";
import type { ForkRequest, ResumeRequest, SendRequest, StartRequest } from "../protocol.ts";

/** Gives every run a process of its own, whatever the window asks for. */
export class DetachingLauncher extends Launcher {
  override start(request: StartRequest): Promise<string[]> {
    return super.start({ ...request, detach: true });
  }

  override resume(run: string, request: ResumeRequest, ...rest: [answers?: unknown[]]): Promise<void> {
    return super.resume(run, { ...request, detach: true }, ...rest);
  }

  override send(run: string, request: SendRequest): Promise<void> {
    return super.send(run, { ...request, detach: true });
  }

  override fork(run: string, request: ForkRequest): Promise<string> {
    return super.fork(run, { ...request, detach: true });
  }
}
