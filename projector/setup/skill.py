"""The /loadbundle skill."""

import json

from projector.agents.injected import ASKED_FOR
from projector.setup.launcher import in_shell

SIGNATURE = "# Written by `project-transcript install`, and removed by `uninstall`."

# $ARGUMENTS is pasted in unescaped, so it never goes in the line that runs. Inlined output ends
# near 30,000.
_TEXT = """\
---
{signature}
name: loadbundle
description: Pick up the work of an earlier session from its bundle.
argument-hint: "[session or words]"
disable-model-invocation: true
allowed-tools:
{tools}
---

!`{program} load --max-chars 28000`

{asked_for}"$ARGUMENTS"

If that is empty, the record above is the session to pick up. Otherwise set the record aside, and
run `{program} load --find WORDS`, with those words quoted for the shell as one argument. If its
last lines name close runners-up, offer them to the person: `{program} load ID` opens one.

Say in a few lines where the work stands and what comes next, then wait for the person. Reopen a
file only when the next step needs it.
"""


def skill_text(program: str) -> bytes:
    command = in_shell(program)
    rules = (f"Bash({command} {name} *)" for name in ("load", "list", "search", "show"))
    tools = "\n".join(f"  - {json.dumps(rule, ensure_ascii=False)}" for rule in rules)
    return _TEXT.format(
        signature=SIGNATURE, tools=tools, asked_for=ASKED_FOR, program=command
    ).encode()
