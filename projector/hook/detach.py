"""Hand a job to a child that outlives this process, its terminal and its client.

The child has no standard streams. It is ended at `LIMIT_SECONDS` by faulthandler's timer, which
runs outside the interpreter, where a regular expression that never returns can't hold it up.
"""

import json
import os
import sys
import time
from importlib import import_module

from projector.base.files import data_folder

LIMIT_SECONDS = 600.0
TIMEOUT_FILE = "hook-timeout"  # where a child that was ended leaves its stack

Job = dict[str, str]


def run(module: str, job: Job, seconds: float, is_only_for_output: bool = False) -> bytes:
    """Have `main(job)` of `module` run. Returns its output, if it ends within `seconds`."""
    limit = seconds if is_only_for_output else LIMIT_SECONDS
    if sys.platform == "win32":
        return _spawn(module, job, seconds, limit)
    return _fork(module, job, seconds, limit)


def _work(module: str, job: Job, limit: float, pipe: int) -> None:
    """Never returns."""
    try:
        import faulthandler

        from projector.hook.log import watched

        try:
            report = os.open(data_folder() / TIMEOUT_FILE, os.O_WRONLY | os.O_CREAT, 0o600)
        except OSError:
            report = os.open(os.devnull, os.O_WRONLY)
        faulthandler.dump_traceback_later(limit, exit=True, file=report)
        os.chdir(os.path.abspath(os.sep))  # so that the client can delete its worktree
        with watched():
            output = import_module(module).main(job)
        while output:
            output = output[os.write(pipe, output) :]
    finally:
        os._exit(0)


if sys.platform != "win32":

    def _fork(module: str, job: Job, seconds: float, limit: float) -> bytes:
        """A fork spares the child a second start of Python."""
        import fcntl
        import select

        reading, low = os.pipe()
        writing = fcntl.fcntl(low, fcntl.F_DUPFD_CLOEXEC, 3)  # clear of the standard streams
        os.close(low)
        if os.fork() == 0:
            os.setsid()
            null = os.open(os.devnull, os.O_RDWR)
            for stream in (0, 1, 2):
                os.dup2(null, stream)
            os.closerange(3, writing)
            os.closerange(writing + 1, 1024)
            _work(module, job, limit, writing)
        os.close(writing)
        output, deadline = b"", time.monotonic() + seconds
        while select.select([reading], [], [], max(0, deadline - time.monotonic()))[0]:
            more = os.read(reading, 1 << 16)
            if not more:
                os.wait()
                return output
            output += more
        return b""

else:

    def _spawn(module: str, job: Job, seconds: float, limit: float) -> bytes:
        import subprocess

        # -P keeps the current folder, which is the person's project, off the path of imports.
        code = f"import sys; sys.path[:] = {sys.path!r}; from {__name__} import child; child()"
        command = [sys.executable, "-P", "-c", code, module, json.dumps(job), str(limit)]
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP

        def start(flags: int) -> subprocess.Popen[bytes]:
            null, pipe = subprocess.DEVNULL, subprocess.PIPE
            return subprocess.Popen(
                command, stdin=null, stdout=pipe, stderr=null, creationflags=flags
            )

        try:
            process = start(flags | subprocess.CREATE_BREAKAWAY_FROM_JOB)
        except OSError:  # the client's job object does not allow it
            process = start(flags)
        try:
            return process.communicate(timeout=seconds)[0]
        except subprocess.TimeoutExpired:
            return b""


def child() -> None:
    """Where a child that was not forked starts."""
    module, job, limit = sys.argv[1:]
    _work(module, json.loads(job), float(limit), sys.stdout.fileno())
