"""The permission rules that let our reading commands run with no prompt."""

import re

from projector.base.files import NAME
from projector.install.skill import READING_COMMANDS, RECALL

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


def rules_for(command: str, powershell: bool = False) -> list[str]:
    """`command` starts the program, in the shell that will run it."""
    tool = "PowerShell" if powershell else "Bash"
    escaped = re.sub(r"[\\()]", r"\\\g<0>", command)
    return [f"{tool}({escaped} {name} *)" for name in READING_COMMANDS]


def is_our_rule(rule: str) -> bool:
    """Whether `install` writes such a rule, for this copy of the program or for another."""
    return rule == PLUGIN_RULE or bool(re.fullmatch(_COMMAND_RULE, rule))
