"""The entry point.

`hook` branches off before typer loads: it starts faster, and can't end in a usage error.
"""

import atexit
import gc
import os
import sys


def main() -> None:
    arguments = sys.argv[1:]
    if arguments[:1] == ["hook"] and "--help" not in arguments:
        from projector.hook.run import run

        run(arguments[1:])
    else:
        gc.set_threshold(100_000)  # records are many and short-lived, and make no cycles
        atexit.register(gc.freeze)  # nor is there any need to look for some at the exit
        from projector.cli.app import run_command

        try:
            run_command(arguments)
        except SystemExit as end:
            if arguments[:1] == ["load"] and not end.code:
                os._exit(0)  # the view is flushed, and its reader would wait for the teardown
            raise


if __name__ == "__main__":
    main()
