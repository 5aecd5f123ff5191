"""Codex."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from projector.agents.codex import folders
from projector.agents.protocol import Caller, Passage, Reader
from projector.errors import NeedsConverting
from projector.jsonl.parse import Record

_ZSTANDARD = b"\x28\xb5\x2f\xfd"
_SINGLE_JSON = rb'\s*\{\s*"session"\s*:\s*\{'
_ENVELOPE = rb'"type": ?"(?:session_meta|response_item|event_msg|turn_context)"'
_BARE = (b'"instructions"', b'"id"', b'"timestamp"')  # the first generation's first line
_OPENING_LINES = 3  # the first may be damaged


class Codex:
    name = "codex"

    def recognises(self, head: bytes) -> bool:
        """Raises for the two forms of its files that we don't read."""
        if head.startswith(_ZSTANDARD):
            raise NeedsConverting("compressed with Zstandard; unpack it with: zstd -d FILE")
        if re.match(_SINGLE_JSON, head):
            raise NeedsConverting(
                "a Codex session in the single JSON file of early 2025; convert it with: "
                "jq -c '.session, .items[]' FILE > session.jsonl"
            )
        lines = head.lstrip().split(b"\n", _OPENING_LINES)[:_OPENING_LINES]
        if b'"parentUuid"' in lines[0]:
            return False
        if all(key in lines[0] for key in _BARE) and b'"type"' not in lines[0]:
            return True
        return any(b'"payload"' in line and re.search(_ENVELOPE, line) for line in lines)

    def reader(self, path: Path | None) -> Reader:
        from projector.agents.codex.reader import CodexReader

        return CodexReader(path)

    def passages(self, record: Record) -> Iterable[Passage]:
        from projector.agents.codex.passages import passages

        return passages(record)

    def folder(self) -> Path:
        return folders.codex_folder() / "sessions"

    def transcripts(self, project: Path | None = None, session: str = "") -> list[Path]:
        return folders.transcripts(project, session)

    def project_of(self, transcript: Path) -> Path | None:
        return folders.project_of(transcript)

    def caller(self) -> Caller:
        return Caller(session=os.environ.get("CODEX_THREAD_ID", ""))
