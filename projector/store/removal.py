"""Take things out of a store: a whole bundle, or a secret that was missed."""

from typing import NamedTuple

from projector.bundle.codec import NotABundle, masked_again
from projector.errors import ProjectorError
from projector.store import index
from projector.store.store import Store
from projector.system.files import read_if_plain, write_atomically
from projector.tokens.count import TokenCounter


class Scrubbed(NamedTuple):
    bundles: int
    changed: list[str]
    failures: list[str]


def forget(store: Store, session: str) -> None:
    with store.changing():
        store.set_forgotten(store.forgotten() | {session})
        store.path(session).unlink(missing_ok=True)
        index.rewrite(store, TokenCounter())


def scrub(store: Store, counter: TokenCounter) -> Scrubbed:
    """Needs no transcript.

    A bundle that can't be scrubbed is reported, and the others still are.
    """
    sessions, changed, failures, rows = sorted(store.files()), [], [], []
    for session in sessions:
        try:
            with store.changing():  # bundle by bundle, so that a hook never waits long
                header = store.read(session, header_only=True).header
                stored = read_if_plain(store.path(session))
                masked = masked_again(stored, store.gate.mask)
                if masked != stored:
                    write_atomically(store.path(session), masked)
                    changed.append(session)
                    file = store.path(session).stat()
                    rows.append(index.counted(header, counter.bundle(masked), counter, file))
        except NotABundle as error:
            failures.append(f"{error}; if it is a damaged one, project it again or delete it")
        except ProjectorError as error:
            failures.append(str(error))
    if store.folder.is_dir():
        with store.changing():
            index.rewrite(store, counter, rows)
    return Scrubbed(len(sessions), changed, failures)
