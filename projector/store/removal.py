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
    sessions, failures, rows = sorted(store.files()), [], []
    for session in sessions:
        try:
            with store.changing(tidy=False):  # bundle by bundle, so that a hook never waits long
                row = _scrub_bundle(store, session, counter)
        except NotABundle as error:
            failures.append(f"{error}; if it is a damaged one, project it again or delete it")
        except ProjectorError as error:
            failures.append(str(error))
        else:
            rows += [row] if row else []
    if store.folder.is_dir():
        with store.changing():
            index.rewrite(store, counter, rows)
    return Scrubbed(len(sessions), [each.row.session for each in rows], failures)


def _scrub_bundle(store: Store, session: str, counter: TokenCounter) -> index.Counted | None:
    """Its new row, if it changed."""
    store.read(session, header_only=True)  # which refuses what is not a bundle
    path, gate = store.path(session), store.gate.for_session()
    stored = read_if_plain(path)
    masked = masked_again(stored, gate.mask)
    if gate.known:
        masked = masked_again(masked, gate.hide_known)
    if masked == stored:
        return None
    write_atomically(path, masked)
    header = store.read(session, header_only=True).header
    return index.counted(header, counter.bundle(masked), counter, path.stat())
