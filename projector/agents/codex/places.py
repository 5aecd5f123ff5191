"""Where Codex keeps its transcripts, and which project each belongs to."""

import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from projector.agents.codex.items import ENVELOPE, cwd_in, is_subagents, parent_of, payload_of
from projector.agents.jsonl.fields import string
from projector.agents.jsonl.lines import Lines
from projector.agents.jsonl.records import Records, records_on
from projector.agents.places import (
    UUID,
    Places,
    Transcript,
    in_file,
    lies_in,
    remembered_folders,
    still_there,
)
from projector.base.files import can_enter

_ID = slice(len("rollout-2026-03-02T09-14-05-"), len("rollout-2026-03-02T09-14-05-") + 36)
_LINES_TO_CWD = 5  # the first generation tells it only in its first message
_ENDINGS = (".json", ".jsonl", ".jsonl.gz", ".jsonl.zst")
_TOPS = ("archived_sessions", "sessions")
_CHILD_OF = "child of "  # and its session's id, in place of a subagent's folder


class CodexPlaces(Places):
    agent = "codex"

    def folder(self) -> Path:
        return codex_folder() / "sessions"

    def transcripts(self, within: Sequence[Path] = (), session: str = "") -> list[Transcript]:
        """Of a session that has several files, only the last."""
        rollouts = _rollouts()
        names = sorted({name[_ID]: name for name in _in_order(rollouts)}.values())
        first = _first_folders({name: rollouts[name] for name in names})
        children = _children(first, rollouts)
        if session:
            names = [name for name in names if name[_ID] == session]
        if within:
            folders = _with_last_folders(first, rollouts)
            near = {cwd for cwd in set(folders.values()) if lies_in(cwd, within)}
            names = [name for name in names if folders.get(name) in near]
        files = (Path(rollouts[name], name) for name in names)
        found = still_there(files, self._alone)
        return [each.also(children.get(each.session, ())) for each in found]

    def transcript_at(self, place: Path) -> Transcript:
        found = self._alone(place)
        if not found.session or not _is_in_its_folder(place):
            return found
        return next((t for t in self.transcripts(session=found.session) if t.place == place), found)

    def _alone(self, place: Path) -> Transcript:
        named = re.search(UUID, place.name)
        return in_file(self, named[0] if named else "", place)

    def continued(self, transcript: Transcript) -> Transcript:
        """A rewind goes on in a later file."""
        if not transcript.place.name.startswith("rollout-"):
            return transcript
        files = [transcript, *self.transcripts(session=transcript.session)]
        return max(files, key=lambda each: _second_id(each.place.name))

    def started_in(self, transcript: Transcript) -> Path | None:
        if not _is_in_its_folder(transcript.place):
            return None
        cwd = _folder_of(transcript.place)
        if _is_gone(cwd) and can_enter(last := _last_folder_of(transcript.place)):
            cwd = last
        return Path(cwd)


def codex_folder() -> Path:
    return Path(os.path.expanduser(os.environ.get("CODEX_HOME") or "~/.codex"))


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


def rollout_of(thread: str, beside: Path) -> Path | None:
    """A subagent's, which lies under its own start time."""
    rollouts = _rollouts() | dict.fromkeys(os.listdir(beside.parent), str(beside.parent))
    names = [name for name in _in_order(rollouts) if name[_ID] == thread]
    return Path(rollouts[names[-1]], names[-1]) if names else None


def earlier_files(transcript: Path) -> list[Path]:
    """A rewind starts a new file with a second id in its name. These are its session's others."""
    name = transcript.name
    if not name.startswith("rollout-") or name[_ID.stop : _ID.stop + 1] != "_":
        return []
    rollouts = _rollouts() if _is_in_its_folder(transcript) else {}
    rollouts |= dict.fromkeys(os.listdir(transcript.parent), str(transcript.parent))
    own = {_second_id(each): each for each in _in_order(rollouts) if each[_ID] == name[_ID]}
    return [Path(rollouts[each], each) for second, each in own.items() if second < _second_id(name)]


def _first_folders(rollouts: dict[str, str]) -> dict[str, str]:
    """By each file's name."""
    return remembered_folders("codex-starts", rollouts, lambda n: _folder_of(Path(rollouts[n], n)))


def _children(folders: dict[str, str], rollouts: dict[str, str]) -> dict[str, list[Path]]:
    children: dict[str, list[Path]] = {}
    for name, folder in folders.items():
        if folder.startswith(_CHILD_OF):
            children.setdefault(folder.removeprefix(_CHILD_OF), []).append(
                Path(rollouts[name], name)
            )
    return children


def _with_last_folders(folders: dict[str, str], rollouts: dict[str, str]) -> dict[str, str]:
    """If a session's first folder is gone, its last one counts."""
    gone = set(filter(_is_gone, set(folders.values())))
    files = {}  # by a key that changes when the file grows
    for name in [name for name, cwd in folders.items() if cwd in gone]:
        with suppress(OSError):
            path = Path(rollouts[name], name)
            files[f"{name} {path.stat().st_size}"] = path
    last = remembered_folders(
        "codex-last-folders", files, lambda key: _last_folder_of(files[key]) or "-"
    )
    return folders | {files[key].name: cwd for key, cwd in last.items() if can_enter(cwd)}


def _is_gone(cwd: str) -> bool:
    return os.path.isabs(cwd) and not can_enter(cwd)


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
                    return _CHILD_OF + parent_of(payload_of(record))
                if cwd := cwd_in(payload_of(record)):
                    return cwd.replace("\0", "")
    return ""


def _is_in_its_folder(transcript: Path) -> bool:
    """Any folder on the way may be a link to another disk."""
    if Path(os.path.abspath(transcript)).is_relative_to(os.path.abspath(codex_folder())):
        return True
    tops = [codex_folder(), *(codex_folder() / top for top in _TOPS)]
    return any(transcript.resolve().is_relative_to(top.resolve()) for top in tops)


def title_of(session: str) -> str:
    title = ""
    with suppress(OSError), open(codex_folder() / "session_index.jsonl", "rb", 0) as source:
        mark = session.encode()
        lines = (each for each in Lines(source) if isinstance(each[1], bytes) and mark in each[1])
        for _, record in Records(lines, ENVELOPE):
            if record.get("id") == session:
                title = string(record.get("thread_name"))
    return title
