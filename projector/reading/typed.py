"""Tell what the person typed from the machine text that Claude Code files under their name."""

import re
from typing import NamedTuple

from projector.reading.injected import without_injected

# Elements that make the whole text a machine's. A leading "<" alone proves nothing.
_MACHINE_TAGS = frozenset({
    "local-command-stdout", "local-command-stderr", "local-command-caveat", "bash-stdout", "bash-stderr",
    "task-notification", "agent-notification", "bash-notification", "teammate-message", "session-start-hook",
    "user-prompt-submit-hook", "post-tool-use-hook",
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
    add-dir agents bashes branch bug cd chrome clear color config context continue copy cost desktop diff doctor
    effort exit export extra-usage fast feedback fork help hooks ide install-github-app keybindings login logout
    mcp memory migrate-installer mobile model new output-style permissions plugin plugins privacy-settings quit
    release-notes reload-plugins remote-control rename reset resume rewind sandbox settings skills stats status
    statusline tasks teleport terminal-setup theme todos upgrade usage vim voice
""".split())  # fmt: skip  # noqa: SIM905
_HOUSEKEEPING_WHEN_BARE = frozenset({"compact", "loadbundle", "plan", "goal", "btw"})

_PLAN_OPENING = "Implement the following plan:"
_PLAN_TRAILER = "If you need specific details from before exiting plan mode"


class Words(NamedTuple):
    text: str
    via: str = ""
    housekeeping: bool = False


def words_in(blocks: list[str]) -> Words | None:
    """What the person typed in the text blocks of one message, if anything."""
    text = "\n".join(filter(None, map(_typed_part, blocks)))
    if text.startswith(("<command-name>", "<command-message>", "<command-args>")):
        name = (_element("command-name", text) or _element("command-message", text)).lstrip("/")
        words = _command(name, _element("command-args", text))
        # The message comes first for a command that prompts the agent, such as a project's own /export.
        is_own = text.startswith("<command-message>") and name in _HOUSEKEEPING
        return Words(words.text, words.via) if is_own else words
    if text.startswith("<bash-input>"):
        return Words("!" + _element("bash-input", text), "shell")
    if text.startswith("<user-memory-input>"):
        return Words("# " + _element("user-memory-input", text))
    if text.startswith(_PLAN_OPENING):
        return Words(text.removeprefix(_PLAN_OPENING).partition(_PLAN_TRAILER)[0].strip() or text, "plan")
    if text.startswith("/") and (bare := re.fullmatch(r"(?s)/([\w:-]+)(\s.*)?", text)):
        arguments = (bare[2] or "").strip()
        # Untagged, "/login returns a 500" is a request that happens to start like a command.
        return Words(text) if bare[1] in _HOUSEKEEPING and arguments.count(" ") > 1 else _command(bare[1], arguments)
    return Words(text) if text else None


def _typed_part(text: str) -> str:
    text = _without_context(text.strip())
    if text.startswith("<") and (tag := re.match(r"<([\w-]+)[\s>]", text)):
        closed = tag[1] in _MACHINE_TAGS_IF_CLOSED and text.endswith(f"</{tag[1]}>")
        mentioned = text.startswith(f"<{tag[1]}> ") and "\n" not in text and f"</{tag[1]}>" not in text
        if closed or ((tag[1] in _MACHINE_TAGS or tag[1] in _CONTEXT_TAGS) and not mentioned):
            return ""
    if text.startswith(_MACHINE_OPENINGS) or text in _MACHINE_TEXTS:
        return ""
    if "pasted_content" in text:
        text = re.sub(r'</?pasted_content(?: id="[^"]{0,64}")?>', "", text)
    return without_injected(text).strip()


def _without_context(text: str) -> str:
    """Editors and the client put their context in elements of its own, before or after the typed words."""
    if "</" not in text:
        return text
    names = "|".join(_CONTEXT_TAGS)
    text = re.sub(rf"(?s)\A(?:<({names})>.*?</\1>\s*)+", "", text)
    end = len(text)
    while tag := next((t for t in _CONTEXT_TAGS if text.endswith(f"</{t}>", 0, end)), ""):
        if (start := text.rfind(f"\n<{tag}>", 0, end)) < 0:
            break
        end = start
        while end and text[end - 1].isspace():
            end -= 1
    return text[:end]


def _element(name: str, text: str) -> str:
    inner = text.partition(f"<{name}>")[2]
    return (inner.rpartition(f"</{name}>")[0] if f"</{name}>" in inner else inner).strip()


def _command(name: str, arguments: str) -> Words:
    housekeeping = name in _HOUSEKEEPING or (name in _HOUSEKEEPING_WHEN_BARE and not arguments)
    return Words(f"/{name} {arguments}".strip(), "command", housekeeping)
