"""A command's syntax tree."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

if TYPE_CHECKING:
    import tree_sitter

Node: TypeAlias = "tree_sitter.Node"

# The grammar's scanner keeps open heredocs in a small buffer, and takes quadratic time for a
# pipeline and for the variables of a heredoc. A word holds all that is nested in it.
_MOST_BYTES = 20_000
_MOST_OF_A_SIGN = {b"<<": 30, b"|": 1000, b"$": 1000}
_MOST_NESTED = 6
_SUBSTITUTIONS = ("command_substitution", "process_substitution")
_PIECE = 2000
_OPAQUE = frozenset({"heredoc_body", "raw_string", "word", "command_name"})
# As in: <<'EOF' 2>&1 | tail⏎
_HEREDOC = r"""(?x)
    (?<!<) (?P<operator> <<-?[ ]? ['"\\]? (?P<end>[A-Za-z_]\w*+) ['"]? ) (?P<after>[^\n]*+) \n
"""


class Heredoc(NamedTuple):
    before: str
    operator: str
    after: str  # the rest of the operator's line
    body: str
    rest: str  # the commands after its last line


@cache
def _parser() -> "tree_sitter.Parser":
    import tree_sitter
    import tree_sitter_bash

    return tree_sitter.Parser(tree_sitter.Language(tree_sitter_bash.language()))


@lru_cache(1)  # a command is shortened, and then its parts are read
def parse(source: bytes) -> "Node | None":
    """None unless the whole command parses, and is within the limits."""
    if len(source) > _MOST_BYTES:
        return None
    if any(source.count(sign) > most for sign, most in _MOST_OF_A_SIGN.items()):
        return None
    if len(source) > _PIECE and not _is_sound(source):
        return None
    root = _parser().parse(source).root_node
    if root.has_error or (source.count(b"(") > _MOST_NESTED and _is_too_deep(root)):
        return None
    return root


def _is_too_deep(root: Node) -> bool:
    ends: list[int] = []  # of the substitutions that are open
    for node, _, _ in walk(root):
        if node.type in _SUBSTITUTIONS:
            ends = [end for end in ends if end > node.start_byte] + [node.end_byte]
            if len(ends) > _MOST_NESTED:
                return True
    return False


def _is_sound(source: bytes) -> bool:
    """Give up at the first error, since recovering from many takes quadratic time."""
    try:
        _parser().parse(
            lambda at, _point: source[at : at + _PIECE],
            progress_callback=lambda _at, has_error: has_error,
        )
    except ValueError:
        _parser().reset()
        return False
    return True


def first_heredoc(command: str) -> Heredoc | None:
    """For a command that does not parse, which a sound heredoc is the commonest cause of."""
    if not 0 < command.count("<<") <= _MOST_OF_A_SIGN[b"<<"]:
        return None
    for start in re.finditer(_HEREDOC, command):
        before, lines = command[: start.start()], command[start.end() :]
        if not before.rpartition("\n")[2].lstrip().startswith("#"):
            body, *rest = re.split(rf"(?m)^\t*{start['end']}$", lines, maxsplit=1)
            return Heredoc(before, start["operator"], start["after"], body, "".join(rest))
    return None


def walk(root: Node) -> Iterator[tuple[Node, list[Node], bool]]:
    """Each node in the order written, with its children, and whether its output is captured."""
    waiting = [(root, False)]
    while waiting:
        node, is_captured = waiting.pop()
        kind = node.type
        children = [] if kind in _OPAQUE else node.children
        yield node, children, is_captured
        is_captured = is_captured or kind in _SUBSTITUTIONS
        for child in reversed(children):
            if child.is_named and child.type != "word":
                waiting.append((child, is_captured))


def text_of(node: Node) -> str:
    return (node.text or b"").decode()


def unquoted(node: Node) -> str:
    text = text_of(node)
    if len(text) > 1 and text[0] in "\"'" and text[-1] == text[0]:
        return text[1:-1]
    return text


def words_of(children: list[Node]) -> list[Node]:
    """A simple command's program and arguments."""
    return [
        child
        for child in children
        if child.type != "variable_assignment" and not child.type.endswith("_redirect")
    ]
