"""How git lays out checkouts and their folders. All of it is read without starting git."""

import os
import re
import sys
from contextlib import suppress
from pathlib import Path

from projector.base.files import read_if_plain

_REMOTE = r"""(?x)
    (?: [a-z+]+:// )? (?: [^/@]+@ )?             # a scheme, and a user or a token
    (?P<host> [\w.-]+\.[a-z]+ ) (?: :\d+/ | [:/] )
    (?P<path> [\w.~-]+ (?: /[\w.~-]+ )*? )
    (?: (?:/-)? /(?:pull|merge_requests)/\d+ )? /?
"""


def root_of(folder: Path) -> Path | None:
    """The top of the checkout that holds `folder`."""
    return next((each for each in (folder, *folder.parents) if os.path.exists(each / ".git")), None)


def git_folder(root: Path) -> Path | None:
    """The one that all of a repository's checkouts share. `root` is one of them, or is bare."""
    own = root / ".git"
    with suppress(OSError, ValueError):
        if own.is_file():
            own = root / own.read_text("utf-8").removeprefix("gitdir:").strip()
        if (own / "commondir").is_file():
            own = own / (own / "commondir").read_text("utf-8").strip()
        if (own / "HEAD").is_file():
            return Path(os.path.realpath(own))
        if not own.exists():  # a bare one may lie hidden in the folder that has its worktrees
            return next(filter(is_bare, (root, root / ".bare")), None)
    return None


def linked_worktrees(root: Path) -> list[Path]:
    """Also those that were deleted without telling git."""
    found, shared = [], git_folder(root)
    for link in sorted(shared.glob("worktrees/*/gitdir")) if shared else ():
        with suppress(OSError, ValueError):
            mark = os.path.normpath(link.parent / link.read_text("utf-8").strip())
            found.append(Path(mark).parent)
    return found


def is_bare(folder: Path) -> bool:
    """Whether this git folder has no checkout of its own."""
    try:
        return "bare=true" in (folder / "config").read_text("utf-8").replace(" ", "").split()
    except (OSError, ValueError):
        return False


def main_checkout(root: Path) -> Path:
    """Of a linked worktree. A bare repository has none, so the folder that holds it stands in."""
    shared = git_folder(root)
    if shared and shared.name in (".git", ".bare"):
        return shared.parent
    return shared if shared and is_bare(shared) else root


def repository_at(folder: Path) -> Path | None:
    """The main checkout of the repository that holds this folder, or that held it.

    One in the home folder does not claim all below it, and nor does another user's.
    """
    folder = Path(os.path.realpath(folder))
    root = root_of(folder)
    if root is None:
        return folder if is_bare(folder) else None
    if root != folder and (is_same_folder(root, Path.home()) or _is_a_strangers(root, folder)):
        return None
    return main_checkout(root) if git_folder(root) else None


def _is_a_strangers(root: Path, folder: Path) -> bool:
    if sys.platform == "win32":
        return False
    owners = {os.geteuid(), *([folder.stat().st_uid] if os.path.exists(folder) else [])}
    return (root / ".git").stat().st_uid not in owners


def remotes_of(root: Path) -> set[str]:
    shared = git_folder(root)
    config = read_if_plain(shared / "config").decode("utf-8", "replace") if shared else ""
    remotes = re.findall(r"(?m)^\[remote [^\[]*", config)
    urls = re.findall(r"(?mi)^\s*(?:push)?url\s*=\s*\"?([^\"\s]+)", "".join(remotes))
    return set(map(remote_name, urls)) - {""}


def remote_name(url: str) -> str:
    """As in "github.com/acme/shop", from any address of a repository or of its pull request."""
    found = re.fullmatch(_REMOTE, url.strip())
    return f"{found['host']}/{found['path']}".lower().removesuffix(".git") if found else ""


def is_same_folder(one: Path, other: Path) -> bool:
    """Whichever links lead to them."""
    return one == other or os.path.realpath(one) == os.path.realpath(other)
