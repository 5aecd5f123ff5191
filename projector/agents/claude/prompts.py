"""Tell what the person typed from the machine text that Claude Code files under their name."""

import re
from typing import NamedTuple

from projector.agents.injected import without_injected
from projector.bundle.tools import Kind
from projector.jsonl.fields import flag, mapping
from projector.jsonl.parse import Record
from projector.text import joined

# Elements that make the whole text a machine's. A leading "<" alone proves nothing.
_MACHINE_TAGS = frozenset({
    "local-command-stdout", "local-command-stderr", "local-command-caveat", "bash-stdout",
    "bash-stderr", "task-notification", "agent-notification", "bash-notification",
    "teammate-message", "session-start-hook", "user-prompt-submit-hook", "post-tool-use-hook",
})  # fmt: skip
_MACHINE_TAGS_IF_CLOSED = ("tick", "goal")  # short enough to be someone's own markup
_CONTEXT_TAGS = ("system-reminder", "ide_opened_file", "ide_selection", "ide_diagnostics")
INTERRUPTION = "[Request interrupted by user"
_MACHINE_OPENINGS = (
    INTERRUPTION,
    "[Image: source:",
    "[Image: original ",
    "Caveat: The messages below were generated",
    "This session is being continued from a previous conversation",
    "The user wants to clarify",
    "Stop hook feedback:",
)
_MACHINE_TEXTS = ("Tool loaded.",)

# Commands that change the client, not the work.
_HOUSEKEEPING = frozenset("""
    add-dir agents bashes branch bug cd chrome clear color config context continue copy cost desktop
    diff doctor effort exit export extra-usage fast feedback fork help hooks ide install-github-app
    keybindings login logout mcp memory migrate-installer mobile model new output-style permissions
    plugin plugins privacy-settings quit release-notes reload-plugins remote-control rename reset
    resume rewind sandbox settings skills stats status statusline tasks teleport terminal-setup
    theme todos upgrade usage vim voice
""".split())  # fmt: skip  # noqa: SIM905
_HOUSEKEEPING_WHEN_BARE = frozenset({"compact", "loadbundle", "plan", "goal", "btw"})

_PLAN_OPENING = "Implement the following plan:"
_PLAN_TRAILER = "If you need specific details from before exiting plan mode"


class Words(NamedTuple):
    text: str
    via: str = ""
    kind: Kind = Kind.PROMPT  # or housekeeping


def typed_in(record: Record, written: list[str]) -> Words | None:
    """What the person typed in a record's texts, if anything. Its marks come before its text."""
    origin = mapping(record.get("origin")).get("kind", "human")
    if origin != "human" or flag(record.get("isMeta")) or flag(record.get("isCompactSummary")):
        return None
    return words_in(written)


def words_in(written: list[str]) -> Words | None:
    """What the person typed in texts that bear no mark."""
    text = joined("\n", *map(_typed_part, written))
    if not text:
        return None
    if text.startswith(("<command-name>", "<command-message>", "<command-args>")):
        return _tagged_command(text)
    if text.startswith("<bash-input>"):
        return Words("!" + _element("bash-input", text), "shell")
    if text.startswith("<user-memory-input>"):
        return Words("# " + _element("user-memory-input", text))
    if text.startswith(_PLAN_OPENING):
        plan = text.removeprefix(_PLAN_OPENING).partition(_PLAN_TRAILER)[0].strip()
        return Words(plan or text, "plan")
    if text.startswith("/"):
        return _bare_command(text)
    return Words(text)


def _typed_part(text: str) -> str:
    text = _without_context(text.strip())
    if text.startswith("<") and _is_machine_element(text):
        return ""
    if text.startswith(_MACHINE_OPENINGS) or text in _MACHINE_TEXTS:
        return ""
    if "pasted_content" in text:
        text = re.sub(r'</?pasted_content(?: id="[^"]{0,64}")?>', "", text)
    return without_injected(text).strip()


def _is_machine_element(text: str) -> bool:
    opening = re.match(r"<([\w-]+)[\s>]", text)
    if not opening:
        return False
    tag = opening[1]
    if tag in _MACHINE_TAGS_IF_CLOSED:
        return text.endswith(f"</{tag}>")
    is_only_mentioned = (
        text.startswith(f"<{tag}> ") and "\n" not in text and f"</{tag}>" not in text
    )
    return (tag in _MACHINE_TAGS or tag in _CONTEXT_TAGS) and not is_only_mentioned


def _without_context(text: str) -> str:
    """Editors and the client put their context in elements, before or after the typed words."""
    if "</" not in text:
        return text
    names = "|".join(_CONTEXT_TAGS)
    text = re.sub(rf"(?s)\A(?:<({names})>.*?</\1>\s*)+", "", text)
    end = len(text)
    while True:
        closed = [tag for tag in _CONTEXT_TAGS if text.endswith(f"</{tag}>", 0, end)]
        start = text.rfind(f"\n<{closed[0]}>", 0, end) if closed else -1
        if start < 0:
            return text[:end]
        end = start
        while end and text[end - 1].isspace():
            end -= 1


def _element(name: str, text: str) -> str:
    inner = text.partition(f"<{name}>")[2]
    if f"</{name}>" in inner:
        inner = inner.rpartition(f"</{name}>")[0]
    return inner.strip()


def _tagged_command(text: str) -> Words:
    name = (_element("command-name", text) or _element("command-message", text)).lstrip("/")
    words = _command(name, _element("command-args", text))
    # The message comes first for a command that prompts the agent, such as a project's own /export.
    if text.startswith("<command-message>") and name in _HOUSEKEEPING:
        return words._replace(kind=Kind.PROMPT)
    return words


def _bare_command(text: str) -> Words:
    command = re.fullmatch(r"(?s)/([\w:-]+)(\s.*)?", text)
    if not command:
        return Words(text)
    name, arguments = command[1], (command[2] or "").strip()
    # Untagged, "/login returns a 500" is a request that happens to start like a command.
    if name in _HOUSEKEEPING and arguments.count(" ") > 1:
        return Words(text)
    return _command(name, arguments)


def _command(name: str, arguments: str) -> Words:
    text = f"/{name} {arguments}".strip()
    if name in _HOUSEKEEPING or (name in _HOUSEKEEPING_WHEN_BARE and not arguments):
        return Words(text, "command", Kind.HOUSEKEEPING)
    return Words(text, "command")
