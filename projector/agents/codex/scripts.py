"""The calls that a script spells out. Current models make all of theirs inside JavaScript.

Only string literals are read, and nothing is run. A call whose arguments are computed is known from
the event that reports it, where the transcript has events.
"""

import re
from typing import NamedTuple

from projector.agents.codex.calls import SHELLS, direct_calls, plan_call, shell_calls
from projector.agents.events import Call, TaskCall
from projector.agents.intents import secrets_typed
from projector.agents.patches import located, patch_calls
from projector.shell.programs import WELL_KNOWN

_TOKEN = re.compile(
    r"""(?sx)
    //[^\n]*+ | /\*.*?\*/
  | \btools\.(?P<tool>\w++)
  | (?: ["']? \b(?P<key>\w++) ["']? \s*+:\s*+ )?                 # as in "cmd": "ls" + more
    (?P<text> "(?:[^"\\\n]++|\\.)*+" | '(?:[^'\\\n]++|\\.)*+' | `(?:[^`\\]++|\\.)*+` )
    (?P<goes_on> \s*+\+\s*+ )?
    """
)
_ESCAPE = r"(?s)\\(?:u([\da-fA-F]{4})|(.))"
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}
_LIKE_A_COMMAND = r"([a-z./][\w./-]*) +\S"
_READ_FROM_LITERALS = (*SHELLS, "apply_patch", "update_plan", "write_stdin", "view_image")


class _Literal(NamedTuple):
    key: str
    text: str
    is_computed: bool
    tool: str  # the last one named before it
    use: int  # and how many were

    @property
    def is_command(self) -> bool:
        return self.key == "cmd" or (self.key == "command" and self.tool in SHELLS)


def script_calls(source: str, cwd: str, has_events: bool) -> list[Call | TaskCall]:
    tools: list[str] = []
    literals = _literals(source, tools)
    calls: list[Call | TaskCall] = []
    names_commands = any(each.is_command for each in literals)
    for position, literal in enumerate(literals):
        if literal.text.lstrip().startswith("*** Begin Patch"):
            calls += [call for call in patch_calls(literal.text, cwd) if "${" not in call.intent]
        elif literal.is_command and not (literal.is_computed and has_events):
            calls += shell_calls(literal.text, _workdir(literals, position), cwd)
        elif literal.tool == "view_image" and literal.key == "path" and not literal.is_computed:
            calls.append(Call("", "Read", located(literal.text, cwd)))
        elif "exec_command" in tools and not names_commands and not has_events and not literal.key:
            # The commands stand in a list, which the script goes through.
            calls += shell_calls(literal.text, "", cwd) if _is_no_label(literal.text) else []
    if "update_plan" in tools:
        steps = [each.text for each in literals if each.key == "step"]
        statuses = [each.text for each in literals if each.key == "status"]
        calls.append(plan_call(list(zip(steps, statuses, strict=False))))
    for use, tool in enumerate(tools, 1):
        if tool not in _READ_FROM_LITERALS:
            calls += direct_calls({"name": tool, "arguments": _arguments(literals, use)}, cwd)
    return calls


def secrets_in_script(source: str) -> list[str]:
    """What the script has a browser tool type into a password field."""
    if "tools.mcp__" not in source:
        return []
    tools: list[str] = []
    literals = _literals(source, tools)
    uses = [use for use, tool in enumerate(tools, 1) if tool.startswith("mcp__")]
    return [secret for use in uses for secret in secrets_typed(_arguments(literals, use))]


def _arguments(literals: list[_Literal], use: int) -> dict[str, str]:
    return {each.key: each.text for each in literals if each.use == use and each.key}


def _is_no_label(text: str) -> bool:
    """Such a list may also hold a name for each command, as "unit tests"."""
    words = re.match(_LIKE_A_COMMAND, text)
    return words is not None and (words[1] in WELL_KNOWN or bool(re.search(r"/| -", text)))


def _literals(source: str, tools: list[str]) -> list[_Literal]:
    """Adds to `tools` each one that the script names. Literals that are added up count as one."""
    found: list[_Literal] = []
    plus = -1  # where the last `+` after a literal ends
    for token in _TOKEN.finditer(source):
        if token["tool"]:
            tools.append(token["tool"])
        elif token["text"]:
            text = re.sub(_ESCAPE, _unescaped, token["text"][1:-1])
            text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            key = token["key"] or ""
            if token.start() == plus:
                before = found.pop()
                key, text = before.key, before.text + text
            is_computed = bool(token["goes_on"]) or ("${" in text and token["text"][0] == "`")
            found.append(_Literal(key, text, is_computed, "".join(tools[-1:]), len(tools)))
            plus = token.end() if token["goes_on"] else -1
    return found


def _unescaped(escape: re.Match[str]) -> str:
    return chr(int(escape[1], 16)) if escape[1] else _ESCAPED.get(escape[2], escape[2])


def _workdir(literals: list[_Literal], command: int) -> str:
    """It stands before or after its command, as it does for the script's first."""
    first = next(each for each in literals if each.is_command or each.key == "workdir")
    near = literals[command + 1 : command + 4]
    if not first.is_command:
        near = literals[max(0, command - 3) : command][::-1] + near
    for literal in near:
        if literal.key == "workdir" and literal.use == literals[command].use:
            return "" if literal.is_computed else literal.text
        if literal.is_command and literal.use == literals[command].use:
            break
    return ""
