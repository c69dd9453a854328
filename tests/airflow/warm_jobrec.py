"""The real `jobrec` command, forked from a process that has already imported every stage.

Imports are most of a small night's time, and the live test has 70 stages to run. As a script, this is
`warm_jobrec.py SOCKET` for the server, and `warm_jobrec.py SOCKET ARGUMENTS...` for the command.
"""

import importlib
import json
import os
import socket
import socketserver
import sys
import traceback


class Server(socketserver.ForkingMixIn, socketserver.UnixStreamServer):
    pass


class Command(socketserver.BaseRequestHandler):
    def handle(self):
        from jobrec.cli import main

        message, (stdout, stderr), *_ = socket.recv_fds(self.request, 65536, 2)
        os.dup2(stdout, 1)
        os.dup2(stderr, 2)
        sys.argv[1:] = json.loads(message)
        code = 1
        try:
            main()
        except SystemExit as end:
            code = end.code or 0
        except Exception:
            traceback.print_exc()
        sys.stdout.flush()
        self.request.send(bytes([code]))


def serve(path):
    from jobrec.plan import STAGES

    with Server(path, Command) as server:
        for module in (
            "great_expectations",
            "jobrec.cli",
            "jobrec.runner",
            *(f"jobrec.stages.{name}" for name in STAGES),
        ):
            importlib.import_module(module)
        server.serve_forever()


def call(path, arguments):
    with socket.socket(socket.AF_UNIX) as server:
        server.connect(path)
        socket.send_fds(server, [json.dumps(arguments).encode()], [1, 2])
        return server.recv(1)[0]


if __name__ == "__main__":
    sys.exit(call(sys.argv[1], sys.argv[2:]) if sys.argv[2:] else serve(sys.argv[1]))
