"""What the skill that loads a view says in every client."""

LOAD = "loadbundle"
RECALL = "recall-earlier-work-or-errors"  # one client shows the model only this name
SIGNATURE = "# Written by `project-transcript install`, and removed by `uninstall`."
CLOSING = """\
Say in a few lines where the work stands and what comes next, then wait for the person. Reopen a
file only when the next step needs it. Where the record says `project-transcript`, run `{command}`.
"""
