"""The user's ipykernel, with no network port, and with what a Flowscope notebook adds to it."""

import os
import signal
import sys
from pathlib import Path
from typing import Any

import zmq
from ipykernel import iostream, kernelapp
from tornado.ioloop import IOLoop
from zmq.eventloop.zmqstream import ZMQStream

from flowscope._client import notebook
from flowscope._client.run import Run, shown_runs
from flowscope._notebook.namespace import Namespace


def serve(connection_file: str, workspace: str) -> None:
    notebook.workspace = Path(workspace)
    # Last, so that a folder of the workspace hides no installed package, and our launch.py no file of the user's.
    ours = sys.path[0]
    sys.path[:] = [*(folder for folder in sys.path if folder != ours), workspace, ours]
    if sys.prefix != sys.base_prefix:
        # So that `!pip` and `!python` mean this environment, which nobody may have activated.
        os.environ["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), *os.get_exec_path()])
    _keep_forks_off_tcp(f"ipc://{os.path.dirname(connection_file)}/forks")
    sys.argv[1:] = ["-f", connection_file]
    app = KernelApp.instance()
    app.initialize(
        [
            *sys.argv[1:],
            # The engine reads descriptors 1 and 2 itself, and so has a crash's last words too.
            "--IPKernelApp.capture_fd_output=False",
            f"--IPKernelApp.outstream_class={__name__}.Stream",
            "--InteractiveShell.display_page=True",
            # SQLite in a home folder that is on NFS can hang.
            "--HistoryManager.hist_file=:memory:",
        ]
    )
    _extend(app.kernel, app.shell)
    _wake_on_signals()
    app.start()


class KernelApp(kernelapp.IPKernelApp):  # type: ignore[misc]
    def init_iopub(self, context: Any) -> None:
        # Past its high-water mark a publisher drops messages, and one of them says that the cell has ended.
        context.setsockopt(zmq.SNDHWM, 0)
        super().init_iopub(context)


class Stream(iostream.OutStream):  # type: ignore[misc]
    def fileno(self) -> int:
        """For `subprocess.run(…, stdout=sys.stdout)`."""
        return 1 if self.name == "stdout" else 2


def _keep_forks_off_tcp(address: str) -> None:
    """Whatever the transport, ipykernel hears its forked children on a TCP port, which any user could write to."""

    def listen(thread: Any) -> None:
        thread._pipe_uuid = os.urandom(16)
        socket = thread.socket.context.socket(zmq.PULL)
        socket.linger = 0
        socket.bind(address)
        thread._pipe_in = ZMQStream(socket, thread.io_loop)
        thread._pipe_in.on_recv(thread._handle_pipe_msg)

    def connect(_thread: Any) -> tuple[Any, Any]:
        context: Any = zmq.Context()
        socket = context.socket(zmq.PUSH)
        socket.linger = 3000
        socket.connect(address)
        return context, socket

    iostream.IOPubThread._setup_pipe_in = listen
    iostream.IOPubThread._setup_pipe_out = connect


def _wake_on_signals() -> None:
    """ipykernel queues the interrupt of a cell that awaits, and does not wake the event loop that would act on it."""
    reading, writing = os.pipe()
    os.set_blocking(writing, False)
    signal.set_wakeup_fd(writing, warn_on_full_buffer=False)
    IOLoop.current().add_handler(reading, lambda *_: os.read(reading, 1024), IOLoop.READ)


def _extend(kernel: Any, shell: Any) -> None:
    namespace = Namespace(shell)

    def publish(kind: str, content: object) -> None:
        kernel.session.send(kernel.iopub_socket, kind, content, parent=kernel.get_parent())

    def report(result: Any) -> None:
        if result is None:
            return
        error = result.error_before_exec or result.error_in_exec
        failure = None if result.success else {"ename": type(error).__name__, "evalue": str(error)}
        publish(
            "cell_report", {"failure": failure, **namespace.changes(result.info.raw_cell, result.success)}
        )

    def side_by_side(values: list[object] | tuple[object, ...]) -> dict[str, object] | None:
        runs = [value for value in values[:2] if isinstance(value, Run)]
        return shown_runs(runs) if 0 < len(runs) == len(values) else None

    def run_program(command: str) -> None:
        """IPython hands an interrupt to a `!command`, and would then go on as if it had worked."""
        shell.system_piped(command)
        if shell.user_ns["_exit_code"] == -signal.SIGINT:
            raise KeyboardInterrupt

    shell.system = run_program
    shell.events.register("post_run_cell", report)
    notebook.on_old_run = lambda: publish("old_run", {})
    for sequence in (list, tuple):
        shell.display_formatter.mimebundle_formatter.for_type(sequence, side_by_side)
    # `%load` and `%recall` would write into a cell, which only its user does here.
    shell.set_next_input = lambda text, replace=False: print(text)
