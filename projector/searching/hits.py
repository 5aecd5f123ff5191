"""A hit as plain values, for `search` and the Python API."""

import shlex
from itertools import takewhile
from pathlib import Path

from projector import agents
from projector.agents.lookup import transcript_of
from projector.projects.listing import as_fields
from projector.searching.documents import Line, Source
from projector.searching.finder import Hit
from projector.searching.matches import LABELS, snippet

_SNIPPET_CHARS = 100


def fields_of(hit: Hit) -> dict[str, object]:
    first = hit.lines[0] if hit.lines else Line(Source.ABOUT, 0, hit.label)
    match = snippet(first.text, hit.needles, _SNIPPET_CHARS)
    if hit.is_story:
        match = f"{LABELS[first.source]} {first.text}"
    prompts = [line for line in hit.lines if hit.is_story and line.source is Source.PERSON]
    latest = takewhile(lambda line: line.source is not Source.CHANGED, hit.lines[1:])
    commits = [line.text for line in (first, *latest) if line.source is Source.COMMIT]
    return as_fields(hit.header, hit.store) | {
        "match": match,
        "line": (prompts or [first])[0].pointer or None,
        "near": hit.score.is_near,
        "prompt": prompts[0].text if prompts else None,
        "commit": commits[0] if commits else None,
        "resume": resuming(hit) or None,
    }


def resuming(hit: Hit) -> str:
    """The command that opens the session in its own client, if that still has it."""
    transcript = transcript_of(hit.header) if hit.header.transcript else None
    folder = transcript.folder if transcript else None
    if not transcript or not folder or not folder.is_dir():
        return ""
    command = shlex.join([*agents.called(transcript.agent).client.resume, hit.header.session])
    if folder.resolve() == Path.cwd():
        return command
    return hit.store.gate.mask(f"cd {shlex.quote(str(folder))} && {command}")
