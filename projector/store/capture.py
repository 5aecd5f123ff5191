"""Take one transcript into a store."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from projector.agents.places import Transcript
from projector.base.checkouts import repository_at
from projector.base.errors import ProjectorError, naming
from projector.base.files import as_utf8, can_enter, change_lines, read_if_plain, write_atomically
from projector.base.paths import absolute, resolved
from projector.base.tokens import TokenCounter
from projector.extract.merge import merge
from projector.extract.projection import Options, Projection, project_file
from projector.masking.gate import Gate
from projector.model.bundle import Bundle, Header, is_safe_id
from projector.model.bundle_codec import NotABundle, decode, encode, masked_again
from projector.model.notes_codec import Kept
from projector.model.session import masked_session
from projector.model.tools import Kind, kind_of
from projector.model.unknown_fields import with_unknown
from projector.store import index, notes, stamps
from projector.store.choices import is_kept
from projector.store.register import note_visits, remember
from projector.store.store import FORGOTTEN, INDEX, Store

State = Literal[
    "written", "unchanged", "older", "empty", "forgotten", "excluded", "skipped", "failed"
]


@dataclass(slots=True)
class Result:
    state: State
    transcript: Path | None = None
    header: Header = field(default_factory=Header)
    bundle: Path | None = None
    prompts: int = 0
    actions: int = 0
    counted: index.Counted | None = None
    row: index.IndexRow | None = None  # once it is in the index
    stamp: str = ""
    problem: str = ""
    needs_converting: bool = False
    files: str = ""  # the state that its bundle and notes were left in


def capture(
    transcript: Transcript, store: Store, counter: TokenCounter, revive: bool = False
) -> Result:
    """Write the bundle. The index is left to `commit`, which a batch calls once."""
    result = save(read_for(store, transcript), store, counter, revive)
    result.transcript = transcript.place
    if not result.header.partial:
        # Of the state before the reading, so that what landed meanwhile is read next time.
        result.stamp = stamps.stamp_of(transcript, store.settings)
    return result


def read_for(store: Store, transcript: Transcript, options: Options = Options()) -> Projection:
    """A transcript that lost its start may begin in another folder than its stored bundle does."""
    if is_kept(store, transcript.session):
        options = options._replace(takes_notes=True, fingerprints=True)
    projection = project_file(transcript, store.settings, options)
    new = projection.bundle.header
    if projection.is_empty or not transcript.revision:
        return projection
    try:
        old = store.header(new.session)
    except ProjectorError:
        return projection
    if old.cwd in ("", new.cwd) or old.ts >= new.ts:
        return projection
    return project_file(transcript, store.settings, options._replace(cwd=old.cwd))


def save(
    projection: Projection, store: Store, counter: TokenCounter, revive: bool = False
) -> Result:
    if projection.is_empty:
        _remove_if_false(projection, store)
        return Result("empty")
    if not projection.may_be_stored:
        return Result("excluded")
    bundle = projection.bundle
    session, data = bundle.header.session, encode(bundle)
    path = store.path(session)
    tokens = counter.bundle(data)  # outside the lock: it is nearly always what will be stored
    state: State = "written"
    with store.changing():
        if session in store.forgotten():
            if not revive:
                return Result("forgotten", header=Header(session=session))
            store.set_forgotten(store.own_forgotten() - {session})
            change_lines(FORGOTTEN, remove={session})
        stored = read_if_plain(path)
        if stored and stored != data:
            bundle, merged = merged_with(stored, projection, store)
            if merged is stored:
                state = "older"
            if merged != data:
                data, tokens = merged, counter.bundle(merged)
        kept = _notes_to_keep(projection, bundle, store, is_older=state == "older")
        if kept and projection.gate.known:  # with the secrets that only the notes give away
            data = masked_again(data, projection.gate.hide_known)
            tokens = counter.bundle(data)
        if stored != data:
            write_atomically(path, data)
        elif state == "written":
            state = "unchanged"
        _write_notes(kept, bundle, store, projection.gate)
        counted = index.counted(bundle.header, tokens, counter, path.stat())
        files = store.state(session)
    if projection.transcript and projection.transcript.folder:
        others = _repositories_changed(bundle) - {store.project or Path()}
        note_visits(session, store.project, others)
    result = Result(state, None, bundle.header, path, len(bundle.prompts), len(bundle.actions))
    result.counted, result.files, result.problem = counted, files, projection.stopped
    return result


def _repositories_changed(bundle: Bundle) -> set[Path]:
    """Those on this machine in which it edited a file or made a commit."""
    cwd = bundle.header.cwd
    folders: set[str] = set()
    for action in bundle.actions:
        folders.update(os.path.dirname(absolute(file, cwd)) for file in action.files)
        if kind_of(action.tool) is Kind.CHANGE and not action.status:
            folders.add(os.path.dirname(absolute(action.target, cwd)))
        elif action.commit:
            folders.add(resolved(action.folder, cwd))
    here = [Path(folder) for folder in folders if os.path.isabs(folder) and can_enter(folder)]
    return set(filter(None, map(repository_at, here)))


def _notes_to_keep(
    projection: Projection, bundle: Bundle, store: Store, is_older: bool
) -> Kept | None:
    session = bundle.header.session
    if not projection.draft or not is_kept(store, session):
        return None

    kept = notes.read(store, session)
    if is_older and kept and kept.notes.end >= projection.bundle.header.end:
        return None
    taken = projection.draft.notes(bundle, kept.notes if kept else None)
    masked_session(bundle, taken, projection.gate)
    if is_older:
        taken.end = projection.bundle.header.end
    transcript = None if projection.stopped else projection.transcript
    return Kept(taken, stamps.stamp_of(transcript, store.settings) if transcript else "")


def _write_notes(kept: Kept | None, bundle: Bundle, store: Store, gate: Gate) -> None:
    """Those that are no longer added to must still lose a secret that is labelled later."""
    if kept:
        notes.write(store, bundle, kept)
    elif gate.known:
        notes.mask_again(store, bundle, gate)


def _remove_if_false(projection: Projection, store: Store) -> None:
    """An earlier release may have stored a session whose only prompts nobody typed."""
    session = projection.bundle.header.session
    if not is_safe_id(session) or not store.path(session).exists():
        return
    with suppress(ProjectorError), store.changing():
        stored = store.read(session)
        places = {(prompt.line, prompt.ts) for prompt in stored.prompts}
        has_nothing_else = not stored.actions and not stored.tasks
        if places and places <= projection.hints.dismissed and has_nothing_else:
            store.path(session).unlink()


def merged_with(stored: bytes, projection: Projection, store: Store) -> tuple[Bundle, bytes]:
    """The bundle to keep, and its bytes, which for an older copy are `stored` itself."""

    path = store.path(projection.bundle.header.session)
    earlier = _stored_bundle(path, stored, projection.gate, projection.bundle)
    bundle = merge(earlier, projection.bundle, projection.hints)
    if bundle is earlier and earlier.header.session:
        return bundle, stored
    if bundle is earlier:  # which has lost its header
        bundle.header = projection.bundle.header
    return bundle, with_unknown(stored, encode(bundle), projection.gate.mask)


def _stored_bundle(path: Path, stored: bytes, gate: Gate, new: Bundle) -> Bundle:
    # Most stored texts have just passed the gate in the new bundle, and would pass unchanged.
    passed = {prompt.prompt for prompt in new.prompts}
    for action in new.actions:
        passed.update((action.tool, action.target, action.status))

    def mask(text: str) -> str:
        return text if text in passed else gate.hide_known(gate.mask(text))

    try:
        with naming(path):
            return decode(as_utf8(stored).splitlines(), mask, headless=True)
    except NotABundle:
        problem = (
            f"{path} is not a bundle, so it is left alone; move it away, or choose another --store"
        )
        raise ProjectorError(problem) from None


def commit(store: Store, counter: TokenCounter, results: Iterable[Result]) -> list[index.IndexRow]:
    """Enter the bundles in the index."""
    saved = [result for result in results if result.counted]
    if not saved:
        return index.read(store, counter)
    known = [result.counted for result in saved if result.counted]
    if not (store.folder / INDEX).exists():  # counting a whole store must not hold its lock
        known = index.survey(store, counter, known)[0]
    with store.changing():
        rows = index.rewrite(store, counter, known)
        stamps.record(store, {each.header.session: (each.stamp, each.files) for each in saved})
    remember(store.project)
    return rows


def refresh(transcript: Transcript, store: Store, counter: TokenCounter) -> Result:
    """Bring the bundle and the index up to date with one transcript."""
    if session := stamps.current(store).get(stamps.stamp_of(transcript, store.settings)):
        result = Result("unchanged", transcript.place, Header(session=session), store.path(session))
    else:
        result = capture(transcript, store, counter)
    commit(store, counter, [result])
    return result
