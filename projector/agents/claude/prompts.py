"""Tell what the person typed from the machine text that Claude Code files under their name."""

import re

from projector.agents.claude.messages import texts
from projector.agents.jsonl.fields import flag, mapping, string, unpacked
from projector.agents.jsonl.parse import Record
from projector.agents.own_output import without_our_output
from projector.agents.reader import Words, attached
from projector.agents.wrappers import CONTEXT_TAGS, without_wrappers
from projector.base.text import joined
from projector.model.tools import Kind

# Elements that make the whole text a machine's. A leading "<" alone proves nothing.
_MACHINE_TAGS = frozenset({
    "local-command-stdout", "local-command-stderr", "local-command-caveat", "bash-stdout",
    "bash-stderr", "task-notification", "agent-notification", "bash-notification",
    "teammate-message", "session-start-hook", "user-prompt-submit-hook", "post-tool-use-hook",
    "cross-session-message", "ci-monitor-event",
})  # fmt: skip
_MACHINE_TAGS_IF_CLOSED = ("tick", "goal")  # short enough to be someone's own markup
# A message from a chat app. Its attributes hold account ids.
_CHANNEL = r'(?s)<channel (?=[^<>]*\bsource=")[^<>]*>(.*?)</channel>'
# The desktop app's: a preamble, a blank line, then the task.
_SCHEDULED_TASK = r"(?s)<scheduled-task\b[^<>]*>\s*+.*?\n\n(.*)</scheduled-task>(.*)"
_ATTACHED = r"The user has attached these files.*((?:\n- .+)+)"  # as Conductor words it
INTERRUPTION = "[Request interrupted by user"
_MACHINE_OPENINGS = (
    INTERRUPTION,
    "[Image: source:",
    "[Image: original ",
    "Caveat: The messages below were generated",
    "This session is being continued from a previous conversation",
    "The user wants to clarify these questions",
    "Stop hook feedback:",
    "Operation stopped by hook:",
    "Another Claude session sent a message:",
    "<<autonomous-loop",
)
_MACHINE_TEXTS = ("Tool loaded.",)

# Commands that change the client, not the work.
_HOUSEKEEPING = frozenset("""
    add-dir advisor agents allowed-tools android app artifacts auto-mode-setup autocompact bashes
    branch bug cd checkpoint chrome clear color config context continue copy cost design-login
    desktop diff doctor effort exit export extra-usage fast feedback focus heapdump help hooks ide
    import insights install-github-app install-slack-app ios keybindings list-agents login logout
    mcp memory migrate-installer mobile model new output-style passes permissions plugin plugins
    powerup privacy-settings quit radio rc recap release-notes reload-plugins reload-skills
    remote-control remote-env rename reset resume rewind sandbox scroll-speed settings setup-bedrock
    setup-vertex share skills stats status statusline stickers stop tasks teleport terminal-setup
    theme todos tui undo upgrade usage usage-credits vim voice web-setup workflows
""".split())  # fmt: skip  # noqa: SIM905
_HOUSEKEEPING_WHEN_BARE = frozenset("""
    background bg btw compact fork goal loadbundle plan project-transcript:loadbundle
""".split())  # fmt: skip  # noqa: SIM905

# With no mark, these would be taken for the client's: its short tags, and words after a built-in
# command that takes none, as in "/login is broken".
_ONLY_LOOKS_MADE = r"<(?:tick|goal)>|/(?:login|logout|status|help|stats|usage|upgrade) \S"

_PLAN_OPENING = "Implement the following plan:"
_PLAN_TRAILER = "If you need specific details from before exiting plan mode"


def typed_in(record: Record, written: list[str]) -> Words | None:
    """What the person typed in a record's texts, if anything. Its marks come before its text."""
    origin = mapping(record.get("origin")).get("kind", "human")
    if origin == "channel":  # marked `isMeta` too
        return words_in(written)
    if flag(record.get("isMeta")) or flag(record.get("isCompactSummary")):
        return None
    if record.get("promptSource") == "typed" and origin == "human":
        text = without_wrappers(joined("\n", *written).strip())
        if re.match(_ONLY_LOOKS_MADE, text):
            return Words(text)
    words = words_in(written)
    hands_over_a_plan = origin == "auto-continuation" and words and words.via == "plan"
    return words if origin == "human" or hands_over_a_plan else None


def attachments_in(record: Record, blocks: list[Record]) -> Words | None:
    """An image, a document or a host's list of files, sent with no words."""
    is_persons = mapping(record.get("origin")).get("kind", "human") == "human"
    if not is_persons or flag(record.get("isMeta")) or flag(record.get("isCompactSummary")):
        return None
    text = "\n".join(texts(blocks))
    if without_wrappers(text.strip()):
        return None
    names = [string(block.get("type")) for block in blocks if "source" in block]
    for listed in re.findall(_ATTACHED, text):
        names += re.findall(r"(?m)^- (.+)", listed)
    return attached(names) if names else None


def is_task_note(text: str) -> bool:
    """What 2.1.45 to 2.1.50 put in the queue when they start a task."""
    return text.startswith("{") and mapping(unpacked(text)).keys() >= {"task_id", "task_type"}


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
    text = _unwrapped(without_wrappers(text.strip()))
    if text.startswith("<") and _is_machine_element(text):
        return ""
    if text.startswith(_MACHINE_OPENINGS) or text in _MACHINE_TEXTS:
        return ""
    if "pasted_content" in text:
        text = re.sub(r'</?pasted_content(?: id="[^"]{0,64}")?>', "", text)
    return without_our_output(text).strip()


def _unwrapped(text: str) -> str:
    if text.startswith("<channel ") and "</channel>" in text:
        messages = re.findall(_CHANNEL, text)
        return joined("\n", *map(str.strip, messages)) if messages else text
    if text.startswith("<scheduled-task") and (task := re.match(_SCHEDULED_TASK, text)):
        return joined("\n", task[1].strip(), task[2].strip())
    return text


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
    return (tag in _MACHINE_TAGS or tag in CONTEXT_TAGS) and not is_only_mentioned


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
        return Words(text, "command", kind=Kind.HOUSEKEEPING)
    return Words(text, "command")
