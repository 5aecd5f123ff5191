"""A session's kept notes, in the file beside its bundle. Whoever writes holds the store's lock."""

from contextlib import suppress

from projector.base.files import as_utf8, read_if_plain, write_atomically
from projector.masking.gate import Gate
from projector.model import notes_codec
from projector.model.bundle import Bundle
from projector.model.bundle_codec import from_json
from projector.model.masking import mask_notes
from projector.model.notes_codec import Kept, NewerNotes
from projector.store.store import Store


def read(store: Store, session: str) -> Kept | None:
    """Not yet masked. Notes that can't be read are no worse than none."""
    with suppress(NewerNotes, OSError):
        return notes_codec.decode(as_utf8(read_if_plain(store.notes_path(session))).split(b"\n"))
    return None


def is_newer(store: Store, session: str) -> bool:
    first = as_utf8(read_if_plain(store.notes_path(session))).partition(b"\n")[0]
    try:
        notes_codec.checked(from_json(first) or {})
    except NewerNotes:
        return True
    return False


def write(store: Store, bundle: Bundle, kept: Kept) -> bool:
    """Whether the file has changed. One of a later release is left alone."""
    session = bundle.header.session
    path, data = store.notes_path(session), notes_codec.encode(kept, session, bundle.header.cwd)
    if data == read_if_plain(path) or is_newer(store, session):
        return False
    write_atomically(path, data)
    return True


def mask_again(store: Store, bundle: Bundle, gate: Gate) -> bool:
    """Whether the file has changed. A damaged line goes, since it may hide a secret from a rule."""
    session = bundle.header.session
    if kept := read(store, session):
        mask_notes(kept.notes, gate)
        return write(store, bundle, kept)
    if store.notes_path(session).exists() and not is_newer(store, session):
        store.notes_path(session).unlink()
        return True
    return False
