"""Where Codex keeps its transcripts, and which project each belongs to."""

import json
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path

from projector.agents.codex import Codex
from projector.agents.codex.format import ENVELOPE
from projector.agents.codex.items import cwd_in, is_subagents, payload_of
from projector.agents.files import UUID, in_file, repository_of, still_there
from projector.agents.jsonl.fields import string
from projector.agents.jsonl.lines import Lines
from projector.agents.jsonl.records import Records, records_on
from projector.agents.protocol import Transcript
from projector.base.errors import ProjectorError
from projector.base.files import cache_folder, make_private_folder, read_if_plain, write_atomically

_ID = slice(len("rollout-2026-03-02T09-14-05-"), len("rollout-2026-03-02T09-14-05-") + 36)
_LINES_TO_CWD = 5  # the first generation tells it only in its first message
_ENDINGS = (".json", ".jsonl", ".jsonl.gz", ".jsonl.zst")
_TOPS = ("archived_sessions", "sessions")
_NO_SESSION = "-"  # a subagent's file, in place of its folder


def codex_folder() -> Path:
    return Path(os.path.expanduser(os.environ.get("CODEX_HOME") or "~/.codex"))


def folder() -> Path:
    return codex_folder() / "sessions"


def _rollouts() -> dict[str, str]:
    """Each file's folder, by its name. Plain strings, since there may be many thousands."""
    found: dict[str, str] = {}
    walked = set()
    for top in _TOPS:
        for parent, folders, names in os.walk(codex_folder() / top, followlinks=True):
            real = os.path.realpath(parent)
            if real in walked:  # links may go in a circle
                folders.clear()
                continue
            walked.add(real)
            found |= {name: parent for name in names if name.startswith("rollout-")}
    return found


def _second_id(name: str) -> str:
    """It orders a session's files. The time in a name is local, so that does not."""
    return name[_ID.stop :].partition(".")[0]


def _in_order(names: Iterable[str]) -> list[str]:
    """While Codex compresses a file, both forms are there. Then the plain one comes last."""
    files = [name for name in names if name.endswith(_ENDINGS)]
    return sorted(files, key=lambda name: (_second_id(name), name.endswith(".jsonl"), name))


def transcripts(project: Path | None = None, session: str = "") -> list[Transcript]:
    """Of a session that has several files, only the last."""
    rollouts = _rollouts()
    names = sorted({name[_ID]: name for name in _in_order(rollouts)}.values())
    if session:
        names = [name for name in names if name[_ID] == session]
    if project:
        folders = _recorded_folders({name: rollouts[name] for name in names})
        near = {cwd for cwd in set(folders.values()) if _may_be_of(cwd, project)}
        names = [name for name in names if folders.get(name) in near]
    return still_there((Path(rollouts[name], name) for name in names), transcript_at)


def transcript_at(place: Path) -> Transcript:
    named = re.search(UUID, place.name)
    return in_file(Codex(), named[0] if named else "", place)


def continued(transcript: Transcript) -> Transcript:
    """A rewind goes on in a later file."""
    if not transcript.place.name.startswith("rollout-"):
        return transcript
    files = [transcript, *transcripts(session=transcript.session)]
    return max(files, key=lambda each: _second_id(each.place.name))


def earlier_files(transcript: Path) -> list[Path]:
    """A rewind starts a new file with a second id in its name. These are its session's others."""
    name = transcript.name
    if not name.startswith("rollout-") or name[_ID.stop : _ID.stop + 1] != "_":
        return []
    rollouts = _rollouts() if _is_in_its_folder(transcript) else {}
    rollouts |= dict.fromkeys(os.listdir(transcript.parent), str(transcript.parent))
    own = {_second_id(each): each for each in _in_order(rollouts) if each[_ID] == name[_ID]}
    return [Path(rollouts[each], each) for second, each in own.items() if second < _second_id(name)]


def _may_be_of(cwd: str, project: Path) -> bool:
    """Inside it, or in one of Codex's own worktrees, which take the project's name."""
    if os.path.isabs(cwd) and Path(os.path.realpath(cwd)).is_relative_to(project):
        return True
    cwd, root = os.path.normcase(cwd) + os.sep, os.path.normcase(project) + os.sep
    return cwd.startswith(root) or cwd.endswith(os.sep + os.path.normcase(project.name) + os.sep)


def _recorded_folders(rollouts: dict[str, str]) -> dict[str, str]:
    """Only a file's records tell its folder, so what was seen once is remembered."""
    cache = cache_folder() / "codex-folders.json"
    try:
        seen = dict(json.loads(read_if_plain(cache)))
    except (OSError, ValueError, TypeError):
        seen = {}
    folders = {name: string(seen.get(name)) for name in rollouts}
    for name in [name for name, cwd in folders.items() if not cwd]:
        with suppress(OSError, ProjectorError):
            folders[name] = _folder_of(Path(rollouts[name], name))
    known = dict(folders)
    gone = set(filter(_is_gone, set(folders.values())))
    for name in [name for name, cwd in folders.items() if cwd in gone]:
        with suppress(OSError, ProjectorError):
            path = Path(rollouts[name], name)
            state = f"{name} {path.stat().st_size}"
            known[state] = string(seen.get(state)) or _last_folder_of(path) or folders[name]
            if os.path.isdir(known[state]):
                folders[name] = known[state]
    if known != seen:
        with suppress(OSError, ProjectorError):
            make_private_folder(cache_folder())
            write_atomically(cache, json.dumps(known).encode())
    return folders


def _is_gone(cwd: str) -> bool:
    return os.path.isabs(cwd) and not os.path.isdir(cwd)


def _last_folder_of(transcript: Path) -> str:
    """A session that is resumed after its folder was renamed tells the new name in each turn."""
    cwd = ""
    with open(transcript, "rb", buffering=0) as source:
        for _, line in Lines(source):
            if isinstance(line, bytes) and b'"turn_context"' in line:
                for record in records_on(line, ENVELOPE)[0]:
                    if record.get("type") == "turn_context":
                        cwd = cwd_in(payload_of(record)) or cwd
    return cwd.replace("\0", "")


def _folder_of(transcript: Path) -> str:
    with open(transcript, "rb", buffering=0) as source:
        for _, line in islice(Lines(source), _LINES_TO_CWD):
            for record in records_on(line, ENVELOPE)[0]:
                if is_subagents(payload_of(record)):
                    return _NO_SESSION
                if cwd := cwd_in(payload_of(record)):
                    return cwd.replace("\0", "")
    return ""


def _is_in_its_folder(transcript: Path) -> bool:
    """Any folder on the way may be a link to another disk."""
    if Path(os.path.abspath(transcript)).is_relative_to(os.path.abspath(codex_folder())):
        return True
    tops = [codex_folder(), *(codex_folder() / top for top in _TOPS)]
    return any(transcript.resolve().is_relative_to(top.resolve()) for top in tops)


def project_of(transcript: Transcript) -> Path | None:
    if not _is_in_its_folder(transcript.place):
        return None
    cwd = _folder_of(transcript.place)
    if _is_gone(cwd) and os.path.isdir(last := _last_folder_of(transcript.place)):
        cwd = last
    return project_at(Path(cwd))


project_at = repository_of


def title_of(session: str) -> str:
    title = ""
    with suppress(OSError), open(codex_folder() / "session_index.jsonl", "rb", 0) as source:
        mark = session.encode()
        lines = (each for each in Lines(source) if isinstance(each[1], bytes) and mark in each[1])
        for _, record in Records(lines, ENVELOPE):
            if record.get("id") == session:
                title = string(record.get("thread_name"))
    return title
