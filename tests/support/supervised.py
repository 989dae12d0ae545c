"""Running a program so that it can neither hang a test nor outlive it."""

import os
import select
import signal
import subprocess
import sys
from contextlib import contextmanager


@contextmanager
def supervised(command, seconds, environment):
    """Run `command` under a supervisor, which kills it and all its descendants at the first of three events:
    the block ends, `seconds` have passed, or this process dies in any way.
    """
    supervisor = [sys.executable, "-I", "-S", __file__, str(seconds), *map(str, command)]
    with subprocess.Popen(supervisor, stdin=subprocess.PIPE, env=environment, start_new_session=True):
        yield


def _supervise(seconds, *command):
    try:
        subprocess.Popen(command, stdin=subprocess.DEVNULL)
        select.select([sys.stdin], [], [], float(seconds))  # the pipe closes with the block, or its process
    finally:
        os.killpg(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    _supervise(*sys.argv[1:])
