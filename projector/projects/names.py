"""What to call a session in a list: a short id, and a label."""

import os
import re
from collections.abc import Iterable
from itertools import pairwise

from projector.base.text import joined, keep_start, one_line, split_preamble
from projector.base.times import day_of
from projector.base.words import terms_of
from projector.model.bundle import Action, Entry, Header, Prompt, short_id
from projector.model.tools import Kind, kind_of

_MOST_FILES = 4
_LABEL_CHARS = 70
# A command's name, an address or a number says little at a glance.
_SAYS_LITTLE = r"(?:^|\s)/[\w:-]+(?=\s|$)|https?://\S+|\d+"
# Words that any session could be about.
_GENERIC = terms_of("""
    ahead bead branch change changes check code commit continue fix go good help hey implement issue
    look make next ok okay plan please pr push review run start take task thanks try work yeah yes
    agreed alright exactly fine great makes perfect proceed right sense sounds sure
""")


def short_ids(sessions: Iterable[str]) -> dict[str, str]:
    """Each id's first characters, and more of them where it takes more to tell two apart."""
    lengths = {session: len(short_id(session)) for session in sorted(sessions)}
    for pair in pairwise(list(lengths)):
        shared = len(os.path.commonprefix(pair))  # noqa: RUF071 (ids are not paths)
        for session in pair:
            lengths[session] = max(lengths[session], shared + 1)
    return {session: session[:length] for session, length in lengths.items()}


def day(header: Header) -> str:
    return day_of(header.ended)


def pull_request_of(header: Header) -> str:
    return re.sub(r".*\D(\d+)$", r"#\1", header.pr)


def line_for(header: Header, shown_id: str, label: str, detail: str = "") -> str:
    return joined(" ", shown_id, day(header), detail, keep_start(label, _LABEL_CHARS))


def is_telling(text: str, least: int = 3) -> bool:
    return _weight(text) >= least


def _weight(text: str) -> int:
    return len(terms_of(re.sub(_SAYS_LITTLE, " ", text)) - _GENERIC)


def label_of(header: Header, entries: Iterable[Entry]) -> str:
    """The title or else the objective and, if that says little, something that says more.

    `entries` are only read if the header has nothing telling, and only as far as need be.
    """
    name = one_line(header.title or header.objective)
    if is_telling(name, least=2 if header.title else 3):
        return name
    more = next((text for text in (header.objective, header.plan) if is_telling(text)), "")
    more = one_line(more or _from_the_work(entries, name) or pull_request_of(header))
    return more if more.startswith(name) else joined(" · ", name, more)


def _from_the_work(entries: Iterable[Entry], name: str) -> str:
    """The first request or commit that tells, and else the files."""
    files: dict[str, None] = {}
    for entry in entries:
        if isinstance(entry, Action | Prompt) and entry.subjects:
            return entry.subjects[0]
        if isinstance(entry, Prompt) and entry.via in ("", "command", "queued"):
            _, words = split_preamble(entry.prompt)
            if is_telling(words) and not entry.rewound and one_line(words) != name:
                return words
        elif isinstance(entry, Action) and kind_of(entry.tool) is Kind.CHANGE and not entry.status:
            files[re.split(r"[/\\]", entry.target)[-1]] = None
    return ", ".join(list(files)[:_MOST_FILES])
