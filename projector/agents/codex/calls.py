"""Codex's tools, translated into the bundle's vocabulary."""

import re
import shlex

from projector.agents.events import Call, TaskCall, TaskChange
from projector.agents.intents import intent_of
from projector.agents.jsonl.fields import first_string, mapping, mappings, string, unpacked
from projector.agents.jsonl.parse import Record
from projector.agents.patches import edit_call, located, patch_calls
from projector.base.paths import is_windows
from projector.base.text import joined
from projector.shell.syntax import first_heredoc

CALLS = ("function_call", "custom_tool_call", "local_shell_call")
SHELLS = ("shell", "shell_command", "exec_command", "container.exec")
_PATCH_COMMAND = r"\s*(?:cd (\S+) && )?apply_?patch\b"
_HOUSEKEEPING = (
    "write_stdin", "wait", "wait_agent", "list_agents", "close_agent", "get_goal", "tool_suggest",
    "list_mcp_resources", "list_mcp_resource_templates",
)  # fmt: skip
_AGENT_CHARS = 200


def arguments_of(item: Record) -> Record:
    return mapping(item.get("action")) or mapping(unpacked(item.get("arguments")))


def name_of(item: Record) -> str:
    name, namespace = string(item.get("name")) or "shell", string(item.get("namespace"))
    if namespace.startswith("mcp__"):
        return f"{namespace.rstrip('_')}__{name.lstrip('_')}"
    return name


def direct_calls(item: Record, cwd: str) -> list[Call | TaskCall]:
    """What one call of a tool did. They have no ids yet, since a patch is a call for each file."""
    name, given = name_of(item), arguments_of(item)
    if name in SHELLS:
        workdir = first_string(given, "workdir", "working_directory")
        return [*shell_calls(given.get("cmd") or given.get("command"), workdir, cwd)]
    if name == "apply_patch":
        return [*patch_calls(string(given.get("input") or item.get("input")), cwd)]
    if name == "update_plan":
        steps = mappings(given.get("plan"))
        return [plan_call([(string(s.get("step")), string(s.get("status"))) for s in steps])]
    if name in ("view_image", "read_file"):
        return [Call("", "Read", located(first_string(given, "path", "file_path"), cwd))]
    if name == "spawn_agent":
        brief = string(given.get("message")).strip()
        who, task = first_string(given, "task_name", "agent_type"), brief.partition("\n")[0]
        return [Call("", "Agent", joined(": ", who, task[:_AGENT_CHARS]), text=brief)]
    if name.startswith("request_user_input"):
        asked = [
            first_string(each, "question", "title") for each in mappings(given.get("questions"))
        ]
        return [Call("", "AskUserQuestion", " ".join(asked))]
    return [Call("", name, intent_of(name, given), is_housekeeping=name in _HOUSEKEEPING)]


def shell_calls(command: object, workdir: str, cwd: str) -> list[Call]:
    """A patch may be sent as a command. A command that runs in another folder says so."""
    words = [string(word) for word in command] if isinstance(command, list) else []
    is_wrapped = len(words) > 2 and words[-2].lower() in ("-lc", "-c", "-command")
    script = words[-1] if is_wrapped else string(command) or shlex.join(words)
    folder = located(workdir.removeprefix("file://"), cwd) if workdir else cwd
    if "apply_patch <<" in script and (made := _around_a_patch(script, folder, cwd)):
        return made
    if patching := re.match(_PATCH_COMMAND, script):
        patch = script if is_wrapped or not words else "\n".join(words)
        if edits := patch_calls(patch, located(patching[1] or ".", folder)):
            return edits
    if is_windows(cwd) and not (is_wrapped and words[-2] != "-Command"):
        return [Call("", "PowerShell", script, folder)]
    return [Call("", "Bash", script, folder)]


def _around_a_patch(script: str, folder: str, cwd: str) -> list[Call]:
    """The edits of `apply_patch <<EOF`, between the commands before and after it."""
    heredoc = first_heredoc(script)
    if not heredoc or not heredoc.before.endswith("apply_patch "):
        return []
    before = heredoc.before.removesuffix("apply_patch ").strip(" &;\n")
    if moves := re.fullmatch(r"cd (\S+)", before):
        before, folder = "", located(moves[1], folder)
    after = f"{heredoc.after}\n{heredoc.rest}".strip(" &;\n")
    made = shell_calls(before, folder, cwd) if before else []
    made += patch_calls(heredoc.body, folder)
    return made + (shell_calls(after, folder, cwd) if after else [])


def changed_files(event: Record, cwd: str) -> list[Call]:
    """The same calls, from the event that reports a patch."""
    calls = []
    for path, given in mapping(event.get("changes")).items():
        change, file = mapping(given), located(path, cwd)
        diff, moved = string(change.get("unified_diff")), string(change.get("move_path"))
        if change.get("type") == "add":
            calls.append(Call("", "Write", file, added=string(change.get("content"))))
        elif moved:
            calls.append(Call("", "Edit", file, deletes=True))
            calls.append(edit_call("Write", located(moved, cwd), diff))
        else:
            calls.append(
                edit_call("Edit", file, diff)._replace(deletes=change.get("type") == "delete")
            )
    return calls


def plan_call(steps: list[tuple[str, str]]) -> TaskCall:
    changes = (TaskChange(f"step {n}", text, status) for n, (text, status) in enumerate(steps))
    return TaskCall("", tuple(changes), replaces=bool(steps))
