"""Take one transcript into a store."""

import io
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from projector.bundle.codec import NotABundle, decode, encode
from projector.bundle.model import Bundle, Header
from projector.errors import ProjectorError, naming
from projector.masking.gate import Gate
from projector.masking.settings import load_gate
from projector.store import index, stamps
from projector.store.location import remember
from projector.store.store import Store
from projector.system.files import read_if_plain, write_atomically
from projector.tokens.count import Counter
from projector.triage.projection import NO_DEADLINE, Projection, project_file

State = Literal["written", "unchanged", "older", "empty", "forgotten", "skipped", "failed"]


class Destination(NamedTuple):
    store: Store
    gate: Gate


def destination(store: Store, project: Path) -> Destination:
    """The settings are those of the store's own project or, if it has none, of `project`."""
    return Destination(store, load_gate(store.project or project))


@dataclass(slots=True)
class Result:
    state: State
    transcript: Path | None = None
    header: Header = field(default_factory=Header)
    bundle: Path | None = None
    prompts: int = 0
    actions: int = 0
    counted: index.Counted | None = None
    row: index.Row | None = None  # once it is in the index
    stamp: str = ""
    problem: str = ""


def capture(
    transcript: Path, to: Destination, counter: Counter, revive: bool = False, deadline: float = NO_DEADLINE
) -> Result:
    """Write the bundle. The index is left to `commit`, which a batch calls once."""
    stamp = stamps.stamp_of(transcript, to.gate)  # before reading, so that what lands meanwhile is read next time
    projection = project_file(transcript, to.gate, deadline)
    result = save(projection, to, counter, revive)
    result.transcript, result.stamp = transcript, "" if projection.stopped else stamp
    return result


def save(projection: Projection, to: Destination, counter: Counter, revive: bool = False) -> Result:
    if projection.is_empty:
        return Result("empty")
    bundle, store = projection.bundle, to.store
    session, data = bundle.header.session, encode(bundle)
    path = store.path(session)
    tokens = counter.bundle(data)  # nearly always of what will be stored, and better done outside the lock
    state: State = "written"
    with store.changing():
        if session in (forgotten := store.forgotten()):
            if not revive:
                return Result("forgotten", header=Header(session=session))
            store.set_forgotten(forgotten - {session})
        stored = read_if_plain(path)
        if stored and stored != data:
            from projector.triage.merge import merge

            earlier = _stored_bundle(path, stored, to.gate, bundle)
            bundle = merge(earlier, projection)
            state = "older" if bundle is earlier else "written"
            if (merged := encode(bundle)) != data:
                data, tokens = merged, counter.bundle(merged)
        if stored != data:
            write_atomically(path, data)
        elif state == "written":
            state = "unchanged"
        counted = index.counted(bundle.header, tokens, counter, path.stat())
    prompts, actions = len(bundle.prompts), len(bundle.actions)
    return Result(state, None, bundle.header, path, prompts, actions, counted, problem=projection.stopped)


def _stored_bundle(path: Path, stored: bytes, gate: Gate, new: Bundle) -> Bundle:
    # Most stored texts have just passed the gate as part of the new bundle, and would pass unchanged.
    passed = {p.prompt for p in new.prompts} | {text for a in new.actions for text in (a.tool, a.target, a.status)}
    try:
        with naming(path):
            return decode(io.BytesIO(stored), lambda text: text if text in passed else gate.mask(text), headless=True)
    except NotABundle:
        raise ProjectorError(f"{path} is not a bundle, so it is left alone; choose another --store") from None


def commit(to: Destination, counter: Counter, results: Iterable[Result]) -> list[index.Row]:
    """Enter the bundles in the index."""
    saved = [(result.counted, result.stamp) for result in results if result.counted]
    if not saved:
        return index.read(to.store, to.gate, counter)
    with to.store.changing():
        rows = index.rewrite(to.store, to.gate, counter, [counted for counted, _ in saved])
        stamps.record(to.store, {counted.row.session: (stamp, counted.mark[0]) for counted, stamp in saved})
    remember(to.store)
    return rows


def refresh(transcript: Path, to: Destination, counter: Counter, deadline: float = NO_DEADLINE) -> Result:
    """Bring the bundle and the index up to date with one transcript."""
    if session := stamps.current(to.store).get(stamps.stamp_of(transcript, to.gate)):
        result = Result("unchanged", transcript, Header(session=session), to.store.path(session))
    else:
        result = capture(transcript, to, counter, deadline=deadline)
    commit(to, counter, [result])
    return result
