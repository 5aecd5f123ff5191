"""Move a project's sessions into its store: from earlier stores, and from the per-user one."""

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from projector.base import git, news
from projector.base.checkouts import git_folder, linked_worktrees
from projector.base.errors import ProjectorError
from projector.base.files import (
    NAME,
    cache_folder,
    can_enter,
    listed_in,
    make_private_folder,
    state_of,
    write_atomically,
)
from projector.base.paths import is_inside
from projector.base.text import plural
from projector.projects.evidence import clues_in, gone_folders, placed
from projector.projects.location import (
    IN_THE_TREE,
    in_the_tree,
    project_at,
    terminal_project,
    user_store,
)
from projector.store.choices import choices, choosing
from projector.store.intake import take_in, take_out
from projector.store.register import remember, remembered
from projector.store.store import INDEX, Store

_LEFT_BEHIND = (INDEX, ".gitignore", ".lock", ".stamps", ".spans", ".forgotten", ".keep")


def gather(store: Store) -> dict[str, Store]:
    """Returns the sessions that could not be moved, as in a sandbox, each with its store."""
    unmoved: dict[str, Store] = {}
    has_failed, moved = False, 0
    for source, sessions in _elsewhere(store):
        try:
            moved += _move_in(store, source, sessions)
        except (ProjectorError, OSError):
            unmoved |= dict.fromkeys(sessions, source)
            has_failed = True
    _tell(moved, store)
    if not has_failed:
        _note_settled(store)
    return unmoved


def _elsewhere(store: Store) -> Iterator[tuple[Store, set[str]]]:
    """The other stores that have sessions of this project, each with those."""
    seen = listed_in(_memo(store))
    for source in _earlier_stores(store, looks_everywhere=not seen):
        if _signature(source) not in seen:
            yield source, set(source.files())
    strays = user_store(store.project or store.folder)
    if _signature(strays, store.project) not in seen and (own := _own_strays(store, strays)):
        yield strays, own


def _earlier_stores(store: Store, looks_everywhere: bool) -> list[Store]:
    """Those of the root, of subfolders and of worktrees."""
    project = store.project or store.folder
    shared = git_folder(project)
    if shared is None:
        return []
    checkouts = [project, *linked_worktrees(project)]
    places = [each for each in remembered() if any(map(each.is_relative_to, checkouts))]
    if looks_everywhere and os.access(shared, os.W_OK):
        pattern = f":(glob)**/{IN_THE_TREE.as_posix()}/*.jsonl"
        listed = git.ask(project, "ls-files", "-zco", "--", pattern, seconds=10) or ""
        places += [(project / name).parents[2] for name in listed.split("\0") if name]
    folders = [shared / NAME]
    for place in dict.fromkeys([*checkouts, *places]):
        with suppress(ProjectorError):
            if os.path.isdir(place / IN_THE_TREE) and project_at(place) == project:
                folders.append(in_the_tree(place))
                remember(place)  # so that it is found again if this move is cut short
    others = [folder for folder in folders if folder != store.folder and os.path.isdir(folder)]
    return [store._replace(folder=folder) for folder in dict.fromkeys(others)]


def _own_strays(store: Store, strays: Store) -> set[str]:
    held, own, unplaced = store.files(), set(), []
    for session in strays.files():
        with suppress(ProjectorError):
            bundle = strays.unmasked(session)
            cwd = bundle.header.cwd
            if session in held or (os.path.isabs(cwd) and project_at(Path(cwd)) == store.project):
                own.add(session)
            elif not can_enter(cwd):
                unplaced.append(clues_in(bundle))
    if not unplaced or not store.project:
        return own
    return own | placed(unplaced, [store.project], gone_folders([store])).keys()


def adopt(store: Store, folder: str) -> int:
    """Take in the per-user store's sessions that ran in this folder, and say how many."""
    strays = user_store(store.project or terminal_project())
    headers = [strays.unmasked_header(session) for session in strays.files()]
    own = {each.session for each in headers if is_inside(each.cwd, folder)}
    moved = _move_in(store, strays, own)
    _tell(moved, store)
    return moved


def _tell(moved: int, store: Store) -> None:
    if moved:
        news.post(f"moved {plural(moved, 'session')} into this project's store, {store.folder}")


def _move_in(store: Store, source: Store, sessions: set[str]) -> int:
    """Nothing is removed before all is written, so a move that is cut short is only done again."""
    tracked = _tracked_in(source)
    _carry_choices(store, source, sessions)
    if (forgotten := source.own_forgotten()) and ".forgotten" not in tracked:
        with store.changing():
            store.set_forgotten(store.own_forgotten() | forgotten)
    arriving = sessions - store.files().keys()
    taken = take_in(store, source, sessions)
    arrived = len(arriving & taken.keys())
    for session in {name.partition(".")[0] for name in tracked}:
        taken.pop(session, None)
    if not tracked:
        take_out(source, taken)
    for session in taken if tracked else ():
        source.delete(session)
    if source.project and not tracked and set(os.listdir(source.folder)) <= set(_LEFT_BEHIND):
        shutil.rmtree(source.folder, ignore_errors=True)
    return arrived


def _tracked_in(source: Store) -> set[str]:
    """The names of its files that git tracks. If git can't say, any may be."""
    if source.folder.parts[-2:] != IN_THE_TREE.parts:
        return set()
    listed = git.ask(source.folder, "ls-files", "-z")
    return set(os.listdir(source.folder) if listed is None else listed.split("\0")) - {""}


def _carry_choices(store: Store, source: Store, sessions: set[str]) -> None:
    chosen = choices()
    if chosen.of(source) is None or (source.project and chosen.of(store) is not None):
        return
    with choosing() as chosen:
        if source.project:
            chosen.set(store, chosen.keeps(source))
        else:
            chosen.sessions = dict.fromkeys(sessions, chosen.keeps(source)) | chosen.sessions


def _memo(store: Store) -> Path:
    """It has the signature of each other store as it was when nothing was left to take from it."""
    return cache_folder() / "settled" / hashlib.sha256(os.fsencode(store.folder)).hexdigest()[:24]


def _signature(source: Store, repository: Path | None = None) -> str:
    """With a `repository`, it also changes when that may have gained evidence."""
    shared = git_folder(repository) if repository else None
    files = [shared / name for name in ("config", "FETCH_HEAD", "HEAD")] if shared else []
    states = [state_of(each.stat()) for each in (source.folder, *files) if each.exists()]
    return ascii((str(source.folder), states))


def _note_settled(store: Store) -> None:
    signatures = [_signature(each) for each in _earlier_stores(store, looks_everywhere=False)]
    signatures.append(_signature(user_store(store.project or store.folder), store.project))
    with suppress(OSError, ProjectorError):
        if signatures != listed_in(_memo(store)):
            make_private_folder(cache_folder())
            make_private_folder(_memo(store).parent)
            write_atomically(_memo(store), "\n".join(signatures).encode())
