"""Where Claude Code keeps its transcripts, and which project each belongs to."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from projector.agents.claude.messages import ENVELOPE
from projector.agents.jsonl.fields import first_string, mapping, string, unpacked
from projector.agents.jsonl.lines import Lines
from projector.agents.jsonl.records import records_on
from projector.agents.places import (
    Places,
    Transcript,
    in_file,
    is_session_name,
    is_uuid,
    lies_in,
    stem,
    still_there,
)
from projector.base.errors import ProjectorError
from projector.base.files import can_enter, read_if_plain

_LONGEST_NAME = 200
_DEEPEST = 10  # subagents of subagents


class ClaudePlaces(Places):
    agent = "claude"
    worktree = r"[/\\]\.claude[/\\]worktrees[/\\][^/\\]+"

    def folder(self) -> Path:
        return claude_folder() / "projects"

    def transcripts(self, within: Sequence[Path] = (), session: str = "") -> list[Transcript]:
        files = f"{session}.jsonl" if session else "*.jsonl*"
        folders = sorted(self.folder().glob("*/"))
        if within:
            named = [each for each in folders if any(_may_be_of(each, top) for top in within)]
            folders = named or [each for each in folders if _first_lies_in(each, within)]
        paths = [path for each in folders for path in sorted(each.glob(files))]
        sessions = [path for path in paths if is_session_name(path.name)]
        return still_there(sessions, lambda path: self._with_subagents(stem(path), path))

    def transcript_at(self, place: Path) -> Transcript:
        """A copy may have any name."""
        name = stem(place)
        is_the_clients = is_uuid(name) or name.startswith("agent-")
        return self._with_subagents(name if is_the_clients else "", place)

    def _with_subagents(self, session: str, place: Path) -> Transcript:
        return in_file(self, session, place).also(_subagents_folder(place).rglob("agent-*.jsonl"))

    def started_in(self, transcript: Transcript) -> Path | None:
        """A folder's name can't be decoded, and a transcript may have been moved there.

        So this is a recorded folder, or a parent of one, with that name. Failing that, it is the
        one folder on this machine that has it, or else the first recorded folder.
        """
        name = _name_of_its_folder(transcript.place)
        if not name:
            return None
        first, gone = Path(), None
        for cwd in _recorded_folders(transcript.place):
            if _is_named_outright(name):
                return cwd
            for each in (cwd, *cwd.parents):
                if _same_drive(folder_name(str(each))) == _same_drive(name):
                    # To read on is of use only if another folder here has that name.
                    if can_enter(each) or not _folders_here(name):
                        return each
                    gone = gone or each
            if not first.is_absolute():
                first = cwd
        if gone:
            return gone
        found = _folders_here(name)
        return found[0] if len(found) == 1 else first


def claude_folder() -> Path:
    return Path(os.path.expanduser(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude"))


def _subagents_folder(transcript: Path) -> Path:
    return transcript.parent / stem(transcript) / "subagents"


def subagent_files(transcript: Path, known: Iterable[str]) -> Iterator[tuple[Path, list[str]]]:
    """Each with what ties it to the session: its topmost agent's id and call, and its workflow."""
    files = sorted(_subagents_folder(transcript).rglob("agent-*.jsonl"))
    # Some versions put them beside the sessions.
    files += [transcript.with_name(f"agent-{name}.jsonl") for name in known if name.isalnum()]
    metas = {}
    for file in reversed(files):
        meta = read_if_plain(file.with_suffix(".meta.json")).decode("utf-8", "replace")
        metas[stem(file).removeprefix("agent-")] = mapping(unpacked(meta))
    for file in files:
        top = stem(file).removeprefix("agent-")
        for _ in range(_DEEPEST):
            top = string(metas.get(top, {}).get("parentAgentId")) or top
        yield file, [top, string(metas.get(top, {}).get("toolUseId")), file.parent.name]


def folder_name(project: str) -> str:
    """A project's folder, short of the hash that is added to a long name. Names collide."""
    # Claude Code replaces UTF-16 units, of which an emoji has two.
    name = re.sub("[^\0-\uffff]", "--", project)
    return re.sub("[^A-Za-z0-9]", "-", name)[:_LONGEST_NAME]


def _may_be_of(transcripts: Path, project: Path) -> bool:
    """A longer name may be a subfolder's, or a neighbour's such as "shop-api"."""
    own, name = _same_drive(folder_name(str(project))), _same_drive(transcripts.name)
    if _is_named_outright(name) or name[:_LONGEST_NAME] == own:
        return True
    return name.startswith(f"{own}-") and (
        "-worktrees-" in name or _first_lies_in(transcripts, [project])
    )


def _first_lies_in(transcripts: Path, within: Sequence[Path]) -> bool:
    """One transcript tells for all. It may name a link, such as one at a project's old name."""
    for file in filter(Path.is_file, transcripts.glob("*.jsonl")):
        with suppress(OSError, ProjectorError, StopIteration):
            return lies_in(str(next(_recorded_folders(file))), within)
    return False


def _is_named_outright(name: str) -> bool:
    """By CLAUDE_CODE_PROJECT_DIR_NAME, which this terminal may not have set."""
    chosen = os.environ.get("CLAUDE_CODE_PROJECT_DIR_NAME")
    return name == chosen or not re.match(r"-|[A-Za-z]--", name)


def _same_drive(name: str) -> str:
    """An editor may give Windows' drive letter in lower case."""
    return name[:1].upper() + name[1:]


def _name_of_its_folder(transcript: Path) -> str:
    """Empty unless that is one of Claude Code's. The file or its folder may be a link."""
    for spelled_out in (os.path.abspath, os.path.realpath):
        folder = Path(spelled_out(transcript)).parent
        with suppress(OSError):
            if folder.parent.samefile(claude_folder() / "projects"):
                return folder.name[:_LONGEST_NAME]
    return ""


def _folders_here(name: str) -> list[Path]:
    top = Path(f"{name[0]}:/" if re.match("[A-Za-z]--", name) else "/")
    return list(_folders_called(name, top)) if top.is_absolute() else []


def _folders_called(name: str, parent: Path) -> Iterator[Path]:
    """Only folders whose own name starts that one are entered."""
    with suppress(OSError):
        for child in os.listdir(parent):
            own = folder_name(os.path.join(parent, child))
            if own == name and can_enter(parent / child):
                yield parent / child
            elif name.startswith(f"{own}-"):
                yield from _folders_called(name, parent / child)


def _recorded_folders(transcript: Path) -> Iterator[Path]:
    seen = set()
    with open(transcript, "rb", buffering=0) as source:
        for _, line in Lines(source):
            if isinstance(line, bytes) and b'"cwd"' not in line and b'"relocatedCwd"' not in line:
                continue
            records, _ = records_on(line, ENVELOPE)
            for record in records:
                cwd = first_string(record, "cwd", "relocatedCwd")
                if cwd and cwd not in seen and "\0" not in cwd:
                    seen.add(cwd)
                    yield Path(cwd)
