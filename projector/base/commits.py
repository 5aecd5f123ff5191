"""Commits by a checkout's folder, not masked. `git.Repository` masks them."""

from collections.abc import Sequence
from pathlib import Path

from projector.base.git import Commit, Repository

__all__ = ["Commit"]


def commit_at(root: Path, revision: str) -> Commit | None:
    return Repository(root, str).commit_at(revision)


def subjects_of(root: Path, ids: Sequence[str]) -> dict[str, str]:
    return Repository(root, str).subjects_of(ids)


def commits_of_file(root: Path, path: str, most: int) -> list[Commit]:
    return Repository(root, str).commits_of_file(path, most)


def last_authored(root: Path, revision: str, files: Sequence[str], since: int) -> dict[str, int]:
    return Repository(root, str).last_authored(revision, files, since)


def blame(root: Path, path: str, first: int, last: int) -> list[tuple[str, str]] | None:
    return Repository(root, str).blame(path, first, last)
