"""The calls that a script spells out. Current models make all of theirs inside JavaScript.

Only string literals are read, and nothing is run. A call whose arguments are computed is known from
the event that reports it, where the transcript has events.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from projector.agents.codex.calls import located, patch_calls, plan_call, shell_calls
from projector.agents.events import Call, TaskCall
from projector.agents.intents import intent_of

_TOKEN = re.compile(
    r"""(?sx)
    //[^\n]*+ | /\*.*?\*/
  | \btools\.(?P<tool>\w++)
  | (?: ["']? \b(?P<key>\w++) ["']? \s*+:\s*+ )?                 # as in "cmd": "ls" + more
    (?P<text> "(?:[^"\\\n]++|\\.)*+" | '(?:[^'\\\n]++|\\.)*+' | `(?:[^`\\]++|\\.)*+` )
    (?P<goes_on> \s*+\+ )?
    """
)
_ESCAPE = r"(?s)\\(?:u([\da-fA-F]{4})|(.))"
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}
_LIKE_A_COMMAND = r"[a-z./][\w./-]* +\S"
_READ_FROM_LITERALS = ("exec_command", "apply_patch", "update_plan", "write_stdin", "view_image")


class _Literal(NamedTuple):
    key: str
    text: str
    is_computed: bool
    tool: str  # the last one named before it
    use: int  # and how many were


def script_calls(source: str, cwd: str, has_events: bool) -> list[Call | TaskCall]:
    tools: list[str] = []
    literals = list(_literals(source, tools))
    calls: list[Call | TaskCall] = []
    names_commands = any(each.key == "cmd" for each in literals)
    for position, literal in enumerate(literals):
        if literal.text.lstrip().startswith("*** Begin Patch"):
            calls += [call for call in patch_calls(literal.text, cwd) if "${" not in call.intent]
        elif literal.key == "cmd" and not (literal.is_computed and has_events):
            calls += shell_calls(literal.text, _workdir(literals, position), cwd)
        elif literal.tool == "view_image" and literal.key == "path" and not literal.is_computed:
            calls.append(Call("", "Read", located(literal.text, cwd)))
        elif "exec_command" in tools and not names_commands and not has_events and not literal.key:
            # The commands stand in a list, which the script goes through.
            is_command = re.match(_LIKE_A_COMMAND, literal.text)
            calls += shell_calls(literal.text, "", cwd) if is_command else []
    if "update_plan" in tools:
        steps = [each.text for each in literals if each.key == "step"]
        statuses = [each.text for each in literals if each.key == "status"]
        calls.append(plan_call(list(zip(steps, statuses, strict=False))))
    for use, tool in enumerate(tools, 1):
        if tool not in _READ_FROM_LITERALS:
            given = {each.key: each.text for each in literals if each.use == use and each.key}
            calls.append(Call("", tool, intent_of(tool, given)))
    return calls


def _literals(source: str, tools: list[str]) -> Iterator[_Literal]:
    """Adds to `tools` each one that the script names."""
    for token in _TOKEN.finditer(source):
        if token["tool"]:
            tools.append(token["tool"])
        elif token["text"]:
            is_template = token["text"].startswith("`") and "${" in token["text"]
            text = re.sub(_ESCAPE, _unescaped, token["text"][1:-1])
            text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            is_computed = is_template or bool(token["goes_on"])
            yield _Literal(token["key"] or "", text, is_computed, "".join(tools[-1:]), len(tools))


def _unescaped(escape: re.Match[str]) -> str:
    return chr(int(escape[1], 16)) if escape[1] else _ESCAPED.get(escape[2], escape[2])


def _workdir(literals: list[_Literal], command: int) -> str:
    for literal in literals[command + 1 : command + 4]:
        if literal.key == "cmd":
            break
        if literal.key == "workdir" and not literal.is_computed:
            return literal.text
    return ""
