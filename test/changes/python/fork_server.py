"""Imports LangGraph once, and forks a process for each call of fork_client.py. It ends when its input does."""

import gc
import json
import os
import runpy
import select
import signal
import socket
import sys
import traceback
from importlib import import_module

PRELOADED = ["flowscope._campaign.main", "flowscope.langgraph", "langgraph.graph", "opentelemetry.sdk.trace"]


def become(connection):
    """Takes over the client's descriptors, environment and arguments. The client waits for the connection to close."""
    _, descriptors, _, _ = socket.recv_fds(connection, 1, 4)
    request = json.loads(connection.makefile().readline())
    # Out of the way of the descriptors that are about to be replaced.
    os.dup2(connection.fileno(), 100)
    for number, descriptor in enumerate(descriptors):
        os.dup2(descriptor, number)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    os.environ.clear()
    os.environ.update(request["env"])
    sys.argv = request["argv"]
    runpy.run_path(sys.argv[0], run_name="__main__")


def serve(address, package):
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(address)
    listener.listen()
    sys.path.insert(0, package)
    for name in PRELOADED:
        import_module(name)
    gc.freeze()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    print("ready")
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        with listener.accept()[0] as connection:
            if os.fork() != 0:
                continue
            try:
                become(connection)
            except BaseException:
                traceback.print_exc()
            os._exit(0)


serve(*sys.argv[1:])
