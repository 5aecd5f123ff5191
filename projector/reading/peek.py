"""Read a transcript only as far as it takes to tell its project."""

from pathlib import Path

from projector.reading.lines import lines_of
from projector.reading.records import records_on
from projector.reading.sessions import LONGEST_FOLDER_NAME, folder_name
from projector.reading.shapes import string


def project_of(transcript: Path) -> Path | None:
    """The project of a transcript in Claude Code's folder.

    A folder's name can't be decoded, and a transcript may have been moved there from another, so this is the
    first recorded folder, or a parent of it, that has that name. Failing that, the first recorded folder.
    """
    seen: dict[str, Path] = {}
    for _, line in lines_of(transcript):
        for record in records_on(line)[0] if b'"cwd"' in line or b'"relocatedCwd"' in line else ():
            cwd = string(record.get("cwd")) or string(record.get("relocatedCwd"))
            if cwd and cwd not in seen and "\0" not in cwd:
                seen[cwd] = folder = Path(cwd)
                for each in (folder, *folder.parents):
                    if transcript.parent.name[:LONGEST_FOLDER_NAME] == folder_name(str(each)):
                        return each
    return next((folder for folder in seen.values() if folder.is_absolute()), None)
