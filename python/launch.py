"""What the engine runs to start a worker, a campaign or a kernel. Any Python can read it, so an old one is told so."""

import os
import sys

if sys.version_info[:2] < (3, 10):
    sys.stderr.write("it is Python %d.%d, and Flowscope needs 3.10 or later\n" % sys.version_info[:2])
    sys.exit(1)

# Ahead of any copy that is installed, which may speak another version of the protocol.
sys.path.insert(0, os.path.dirname(os.path.abspath(__file__)))

# pip compiles a package as it installs it, whatever PYTHONDONTWRITEBYTECODE says. npm does not, so it is done here.
users_choice, sys.dont_write_bytecode = sys.dont_write_bytecode, False
from flowscope._process import join_run, run  # noqa: E402

if __name__ == "__main__" and sys.argv[-1] == "campaign":
    from flowscope._campaign.main import serve
elif __name__ == "__main__" and sys.argv[-1] == "worker":
    from flowscope._worker.main import serve
sys.dont_write_bytecode = users_choice

if __name__ == "__mp_main__":
    join_run()
elif __name__ == "__main__" and sys.argv[-1] == "notebook":
    from flowscope._notebook import bridge

    bridge.serve(os.path.abspath(__file__), *sys.argv[1:-1])
elif __name__ == "__main__" and sys.argv[-1] == "ipykernel":
    from flowscope._notebook import kernel

    kernel.serve(*sys.argv[1:-1])
elif __name__ == "__main__":
    sys.argv.pop()
    run(serve)
