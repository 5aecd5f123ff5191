"""The text of the skills, and the permission rules that let our reading commands run unasked."""

import json
import re

from projector.agents.skills import (
    CLOSING,
    READING_COMMANDS,
    RECALL,
    SIGNATURE,
    WITH_ARGUMENTS,
    recall_text,
)
from projector.base.files import NAME

# A line that the client runs by itself can't take $ARGUMENTS, which is pasted in unescaped, and so
# would load the last session before the one that was asked for. The agent runs the command instead.
# The shell may be elsewhere, so it names the project.
_TEXT = """\
---
{signature}
name: loadbundle
description: Pick up the work of an earlier session from its bundle.
argument-hint: "[session or words]"
disable-model-invocation: true
{shell}{tools}---

"""
# The plugin's command has another path after each update, and a wildcard there would let other
# programs through. So its skill names the commands, and this rule allows the skill.
PLUGIN_RULE = f"Skill({NAME}:{RECALL})"

# Such as: Bash('/my tools/project-transcript' recall *)
_COMMAND_RULE = rf"""(?x)
    (?:Bash\(|PowerShell\(&[ ])
    (?: (?:/|\w:/) (?:\S*/)? {NAME} (?i:\.exe)?         # an absolute path, bare
      | ' (?:/|\w:|\\) (?:.*[/\\])? {NAME} (?i:\.exe)? '  # or quoted
    )
    [ ] (?:{"|".join(READING_COMMANDS)}) [ ] \* \)
"""


def skill_text(command: str, powershell: bool = False, signature: str = SIGNATURE) -> bytes:
    """`command` starts the program, in the shell that will run it."""
    shell = "shell: powershell\n" if powershell else ""
    head = _TEXT.format(signature=signature, shell=shell, tools=_allowed_tools(command, powershell))
    load = f'{command} load --project "${{CLAUDE_PROJECT_DIR}}"'
    return (head + (WITH_ARGUMENTS + CLOSING).format(load=load, command=command)).encode()


def plugin_recall_text(command: str, signature: str) -> bytes:
    """With `allowed-tools`, the person is asked about the skill in place of its commands."""
    return recall_text(command, signature, _allowed_tools(command, powershell=False))


def _allowed_tools(command: str, powershell: bool) -> str:
    tool = "PowerShell" if powershell else "Bash"
    pattern = re.sub(r"[()]", "*", command)  # a parenthesis would end the rule
    rules = [f"{tool}({pattern} {name} *)" for name in READING_COMMANDS]
    lines = [f"  - {json.dumps(rule, ensure_ascii=False)}\n" for rule in rules]
    return "allowed-tools:\n" + "".join(lines)


def rules_for(command: str, powershell: bool = False) -> list[str]:
    """`command` starts the program, in the shell that will run it."""
    tool = "PowerShell" if powershell else "Bash"
    escaped = re.sub(r"[\\()]", r"\\\g<0>", command)
    return [f"{tool}({escaped} {name} *)" for name in READING_COMMANDS]


def is_our_rule(rule: str) -> bool:
    """Whether `install` writes such a rule, for this copy of the program or for another."""
    return rule == PLUGIN_RULE or bool(re.fullmatch(_COMMAND_RULE, rule))
