"""Stands for `python -u SCRIPT …`, and has fork_server.py run that."""

import json
import os
import socket
import sys

address, _unbuffered, *argv = sys.argv[1:]
with socket.socket(socket.AF_UNIX) as connection:
    connection.connect(address)
    socket.send_fds(connection, [b"."], [0, 1, 2, 3])
    connection.sendall(json.dumps({"argv": argv, "env": dict(os.environ)}).encode() + b"\n")
    connection.recv(1)
