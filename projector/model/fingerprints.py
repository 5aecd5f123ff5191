"""Short fingerprints of written lines, by which `why` knows a line without keeping its text."""

import hashlib
from base64 import b32encode
from collections.abc import Callable

LENGTH = 5  # 25 bits: enough to tell a file's lines apart, and far too few to tell their text
_SHORTEST_LINE = 8  # without its spaces. A shorter one, such as "}", could be anyone's


def fingerprint(line: str) -> str:
    """The same after a change of indentation or spacing. Empty for a line that tells nothing."""
    bare = "".join(line.split())
    if len(bare) < _SHORTEST_LINE or not any(map(str.isalnum, bare)):
        return ""
    digest = hashlib.blake2s(bare.encode("utf-8", "replace"), digest_size=5).digest()
    return b32encode(digest)[:LENGTH].decode().lower()


def fingerprints_of(added: str, removed: str, mask: Callable[[str], str]) -> str:
    """Of the lines that are new, one after the other. One that masking would change gets none."""
    new = set(added.split("\n")) - set(removed.split("\n"))
    if not new:
        return ""
    harmless = set(map(fingerprint, mask(added).split("\n")))
    old = set(map(fingerprint, removed.split("\n")))
    return "".join(sorted(harmless.intersection(map(fingerprint, new)) - old))


def each_of(fingerprints: str) -> list[str]:
    return [fingerprints[at : at + LENGTH] for at in range(0, len(fingerprints), LENGTH)]
