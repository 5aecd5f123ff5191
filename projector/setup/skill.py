"""The skill that loads a view: /loadbundle in Claude Code, and $loadbundle in Codex."""

import json
import re

from projector.agents.injected import ASKED_FOR

SIGNATURE = "# Written by `project-transcript install`, and removed by `uninstall`."

# $ARGUMENTS is pasted in unescaped, so it never goes in the line that runs. Inlined output ends
# near 30,000 characters. The line runs wherever the agent's shell has gone, so it names the
# project.
_TEXT = """\
---
{signature}
name: loadbundle
description: Pick up the work of an earlier session from its bundle.
argument-hint: "[session or words]"
disable-model-invocation: true
{shell}allowed-tools:
{tools}
---

!`{load}`

{asked_for}"$ARGUMENTS"

If that is empty, the record above is the session to pick up. If no record stands above, run this
yourself: `{load}`

If it is not empty, set the record aside, and run that command with `--find` and those words, quoted
for the shell as one argument. If its last lines name close runners-up, offer them to the person.
To open one, give its id in place of `--find`.

Say in a few lines where the work stands and what comes next, then wait for the person. Reopen a
file only when the next step needs it. Where the record says `project-transcript`, run `{command}`.
"""
# Codex passes a skill on as it is written, so the agent has to run the command.
_CODEX_TEXT = """\
---
{signature}
name: loadbundle
description: Pick up the work of an earlier Codex or Claude Code session. Only when asked for.
---

Run `{command} load --max-chars 28000`, and read all that it prints. That is the record of the last
session in this project.

If the person named a session or a subject, add `--find` and their words, quoted for the shell as
one argument. If its last lines name close runners-up, offer them to the person. To open one, give
its id in place of `--find`.

Say in a few lines where the work stands and what comes next, then wait for the person. Reopen a
file only when the next step needs it. Where the record says `project-transcript`, run `{command}`.
"""


def codex_skill_text(command: str) -> bytes:
    return _CODEX_TEXT.format(signature=SIGNATURE, command=command).encode()


def skill_text(command: str, powershell: bool = False, signature: str = SIGNATURE) -> bytes:
    """`command` starts the program, in the shell that will run it."""
    tool = "PowerShell" if powershell else "Bash"
    pattern = re.sub(r"[()]", "*", command)  # a parenthesis would end the rule
    rules = [f"{tool}({pattern} {name} *)" for name in ("load", "list", "search", "show")]
    return _TEXT.format(
        signature=signature,
        shell="shell: powershell\n" if powershell else "",
        tools="\n".join(f"  - {json.dumps(rule, ensure_ascii=False)}" for rule in rules),
        load=f'{command} load --max-chars 28000 --project "${{CLAUDE_PROJECT_DIR}}"',
        asked_for=ASKED_FOR,
        command=command,
    ).encode()
