"""Claude Code."""

import os
from collections.abc import Iterable
from pathlib import Path

from projector.agents.claude import folders
from projector.agents.protocol import Caller, Passage, Reader
from projector.jsonl.parse import Record


class ClaudeCode:
    name = "claude"

    def recognises(self, head: bytes) -> bool:
        return True

    def reader(self, path: Path | None) -> Reader:
        from projector.agents.claude.reader import ClaudeReader

        return ClaudeReader(path)

    def passages(self, record: Record) -> Iterable[Passage]:
        from projector.agents.claude.passages import passages

        return passages(record)

    def folder(self) -> Path:
        return folders.projects_folder()

    def transcripts(self, project: Path | None = None, session: str = "") -> list[Path]:
        return folders.transcripts(project, session)

    def project_of(self, transcript: Path) -> Path | None:
        return folders.project_of(transcript)

    def caller(self) -> Caller:
        return Caller(
            session=os.environ.get("CLAUDE_CODE_SESSION_ID", ""),
            project=os.environ.get("CLAUDE_PROJECT_DIR", ""),
            terminal=os.environ.get("CLAUDE_PID", ""),
        )
