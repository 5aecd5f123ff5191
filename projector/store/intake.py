"""Take another store's sessions into this one, masked by this one's rules."""

from collections.abc import Iterable
from contextlib import suppress

from projector.base.errors import ProjectorError
from projector.base.files import as_utf8, read_if_plain, write_atomically
from projector.base.tokens import TokenCounter
from projector.extract.merge import merge
from projector.masking.gate import Gate
from projector.model.bundle import Bundle
from projector.model.bundle_codec import encode, masked_again
from projector.model.masking import mask_notes
from projector.model.notes_codec import Kept
from projector.model.notes_merge import with_what_was_lost
from projector.model.session import masked_session
from projector.model.unknown_fields import with_unknown
from projector.store import index, notes
from projector.store.store import Store


def take_in(store: Store, source: Store, sessions: Iterable[str]) -> dict[str, str]:
    """Each session that is here whole now, with the state that it had in `source`.

    One that we can't read, such as a later release's, is passed over. `source` is not changed.
    """
    taken: dict[str, str] = {}
    for session in sorted(set(sessions) - store.forgotten()):
        state = source.state(session)
        # One at a time, so that a hook never waits long.
        with store.changing(tidy=not taken), suppress(_Unreadable):
            _copy(store, source, session)
            taken[session] = state
    if taken:
        with store.changing():
            index.rewrite(store, TokenCounter())
    return taken


def take_out(source: Store, taken: dict[str, str]) -> None:
    """Remove what was taken in elsewhere, unless it has been written since."""
    with source.changing(tidy=False):
        for session, state in taken.items():
            if source.state(session) == state:
                source.notes_path(session).unlink(missing_ok=True)
                source.path(session).unlink(missing_ok=True)
        index.rewrite(source, TokenCounter())


class _Unreadable(Exception):
    """Unlike a failure to write, it costs only its own session."""


def _copy(store: Store, source: Store, session: str) -> None:
    """The notes go first: a bundle that is here tells that its session has arrived."""
    try:
        bundle = source.unmasked(session)
        ours = store.unmasked(session) if store.path(session).exists() else None
    except ProjectorError:
        raise _Unreadable from None
    if notes.is_newer(source, session) or notes.is_newer(store, session):
        raise _Unreadable
    settings = store.settings.at(bundle.header.cwd)
    gate, data = Gate(settings.patterns).for_session(), as_utf8(read_if_plain(source.path(session)))
    if ours and data != (stored := read_if_plain(store.path(session))):
        earlier, later = sorted((ours, bundle), key=lambda each: each.header.end)
        bundle = merge(earlier, later)
        data = with_unknown(data, with_unknown(stored, encode(bundle), str), str)
    data = masked_again(data, gate.mask)
    if kept := _notes_of_both(notes.read(store, session), notes.read(source, session), bundle):
        mask_notes(kept.notes, gate)
        notes.write(store, masked_session(bundle, None, gate).bundle, kept)
    data = masked_again(data, gate.hide_known)
    if data != read_if_plain(store.path(session)):
        write_atomically(store.path(session), data)


def _notes_of_both(ours: Kept | None, theirs: Kept | None, bundle: Bundle) -> Kept | None:
    if not ours or not theirs:
        return ours or theirs
    earlier, later = sorted((theirs, ours), key=lambda each: each.notes.end)
    return later._replace(notes=with_what_was_lost(later.notes, earlier.notes, bundle))
