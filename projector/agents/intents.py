"""Say in a few words what a call of an unknown tool, such as an MCP server's, was about."""

import re

from projector.agents.jsonl.fields import first_string, flag, mappings, string
from projector.agents.jsonl.parse import Record
from projector.agents.places import is_uuid
from projector.base.text import joined
from projector.masking import exposed
from projector.masking.names import is_telling
from projector.model.tools import Kind, kind_of

_PATHS = ("file_path", "path", "relative_path", "pathInProject", "target_file", "destination")
# Field names, in lower case and without underscores. The first one present is used.
_VERBS = ("operation", "action", "method")
_SUBJECTS = (
    "title", "summary", "subject", "query", "sql", "jql", "question", "url", "uri", "filepath",
    "path", "paths", "namepath", "relativepath", "pathinproject", "pattern", "element", "selector",
    "name", "command", "id", "issueid", "issuekey", "issueidorkey", "issuenumber", "pullnumber",
    "taskid", "shellid", "description", "prompt", "reason",
)  # fmt: skip
_TELLING_IF_LONG = ("query", "sql", "question")  # their opening says enough
_PAYLOAD = r"""(?x)
    content|text|body|code|script|function|expression|message|value|data|html|markdown|patch|diff
  | source|input|comment|note|thought|^new|^old|replace
"""
_LONGEST_SUBJECT = 300
_LONGEST_OTHER = 60
_LONGEST_KEY_NAME = 20
_TYPED = ("text", "value")


def intent_of(tool: str, given: Record) -> str:
    if kind_of(tool) is Kind.CHANGE:
        return "" if flag(given.get("dryRun")) else first_string(given, *_PATHS)
    fields = {name.lower().replace("_", ""): _as_text(value) for name, value in given.items()}
    verb = next((fields[name] for name in _VERBS if _is_short(fields.get(name), 40)), "")
    if "press" in tool and _is_short(fields.get("key"), _LONGEST_KEY_NAME):
        return fields["key"] if len(fields["key"]) > 1 else "a character"  # perhaps of a password
    # With nothing but payload, the fields' names still say what sort it was.
    return joined(" ", verb, _subject(fields)) or ", ".join(sorted(given))


def _subject(fields: dict[str, str]) -> str:
    for name in _SUBJECTS:
        value = fields.get(name, "")
        if _is_short(value, _LONGEST_SUBJECT) or (value and name in _TELLING_IF_LONG):
            return value
    # An account's or a site's UUID is the same in every call, so it comes last.
    for name, value in sorted(fields.items(), key=lambda field: (is_uuid(field[1]), field)):
        is_harmless = name not in _VERBS and not is_telling(name) and not re.search(_PAYLOAD, name)
        if is_harmless and _is_short(value, _LONGEST_OTHER):
            return value
    return ""


def _as_text(value: object) -> str:
    """Of a list, its texts or what its members are called."""
    if not isinstance(value, list):
        return string(value).strip()
    names = [
        first_string(each, "name", "title", "question") if isinstance(each, dict) else string(each)
        for each in value
    ]
    return joined(", ", *names)


def _is_short(value: str | None, limit: int) -> bool:
    return bool(value and len(value) <= limit and "\n" not in value)


def secrets_typed(given: Record) -> list[str]:
    """What a browser tool types into a password field, alone or as part of a form."""
    values = []
    for fields in (given, *mappings(given.get("fields")), *mappings(given.get("elements"))):
        about = [string(value) for name, value in fields.items() if name not in _TYPED]
        values += exposed.typed_into(" ".join(about), first_string(fields, *_TYPED))
    return values
