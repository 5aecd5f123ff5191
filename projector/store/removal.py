"""Take things out of a store: a whole bundle, or a secret that was missed."""

import os
from collections.abc import Iterable
from typing import NamedTuple

from projector.base.errors import ProjectorError
from projector.base.files import as_utf8, change_lines, read_if_plain, write_atomically
from projector.base.tokens import TokenCounter
from projector.masking.gate import Gate
from projector.model.bundle import Bundle, is_safe_id
from projector.model.bundle_codec import NotABundle, masked_again
from projector.store import index, notes
from projector.store.store import FORGOTTEN, INDEX, Store

_START_CHARS = 20  # of an id


class Scrubbed(NamedTuple):
    bundles: int
    changed: list[str]
    failures: list[str]


def forget(stores: Iterable[Store], sessions: set[str]) -> None:
    """Each step can be done again, so a `forget` that was cut short can be finished."""
    change_lines(FORGOTTEN, add=sorted(sessions))
    for store in stores:
        held = {each for each in sessions if store.path(each).exists() or store.copies_of(each)}
        is_listed = any(each.encode() in read_if_plain(store.folder / INDEX) for each in sessions)
        if held or is_listed:
            with store.changing():
                store.set_forgotten(store.own_forgotten() | sessions)
                for session in held:
                    store.delete(session)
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
    failures += _beyond_reach(store, sessions)
    if store.folder.is_dir():
        with store.changing():
            index.rewrite(store, counter, rows)
    return Scrubbed(len(sessions), [each.row.session for each in rows], failures)


def _scrub_bundle(store: Store, session: str, counter: TokenCounter) -> index.Counted | None:
    """Its new row, if it changed."""
    bundle = Bundle(header=store.header(session))  # which refuses what is not a bundle
    path = store.path(session)
    gate = Gate(store.settings.at(bundle.header.cwd).patterns).for_session()
    stored = as_utf8(read_if_plain(path))
    masked = masked_again(stored, gate.mask)
    has_changed = notes.mask_again(store, bundle, gate)
    if gate.known:
        masked = masked_again(masked, gate.hide_known)
    if masked == stored and not has_changed:
        return None
    write_atomically(path, masked)
    header = store.header(session)
    return index.counted(header, counter.bundle(masked), counter, path.stat())


def _beyond_reach(store: Store, sessions: list[str]) -> list[str]:
    """Files that may still hold a secret."""
    own = {INDEX, *(path.name for s in sessions for path in (store.path(s), store.notes_path(s)))}
    own |= {store.notes_path(session).name for session in store.forgotten() if is_safe_id(session)}
    names = os.listdir(store.folder) if store.folder.is_dir() else []
    starts = {session[:_START_CHARS] for session in sessions}
    copies = [name for name in names if name not in own and name[:_START_CHARS] in starts]
    newer = [store.notes_path(s).name for s in store.notes_files() if notes.is_newer(store, s)]
    problems = dict.fromkeys(copies, "is a copy, and was not scrubbed; delete it")
    problems |= dict.fromkeys(newer, "is in a newer format; upgrade project-transcript")
    return [f"{store.folder / name} {problem}" for name, problem in problems.items()]


def delete_notes(store: Store, sessions: Iterable[str]) -> None:
    """With a sync tool's copies of them. The caller holds the lock."""
    for session in sessions:
        for path in store.copies_of(session):
            if ".notes" in path.name:
                path.unlink()
