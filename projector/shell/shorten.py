"""Shorten a command to what it did, on one line, without changing what it means."""

import re
from itertools import pairwise

from projector.base.paths import spellings
from projector.base.text import ELLIPSIS, keep_start, one_line
from projector.shell.effects import Effect
from projector.shell.parts import effects_of
from projector.shell.syntax import Node, first_heredoc, parse, text_of, unquoted, walk, words_of

_NEEDS_PARSING = re.compile(r"[#\n]|2>|\| ?(?:head|tail)")
_SILENCER = re.compile(rb"2>(?:&1| ?/dev/null)")
_TRIMMER = re.compile(rb"(?:head|tail)(?: (?:-[nc] ?)?[-+]?\d+)?")
# As in: bash -lc␣, and: ssh -t deploy@host␣
_RUNS_A_SCRIPT = rb"\b(?:(?:ba|z)?sh(?: -\w+)* -\w*c|ssh(?: [^\s;&|]+)+) \Z"
_PROGRAM_BYTES = 200
_MOST_LAST_COMMANDS = 3
_MOST_WEIGHED = 12

# Nodes in which a line break ends a command.
_SEQUENCES = frozenset({
    "program", "compound_statement", "subshell", "command_substitution", "do_group", "case_item",
    "if_statement", "elif_clause", "else_clause", "for_statement", "while_statement", "command",
})  # fmt: skip
# Programs that only open the paths that they are given. Any other may keep one, as `ln -s` does,
# or read it somewhere else, as `ssh` does.
_OPENS_PATHS = frozenset("""
    awk bash black cat cd chmod cp diff du eslint file find git go gofmt grep head jq ls mkdir mv
    mypy nl node prettier pytest python python3 rg rm rmdir ruff sed sh source stat tail tee test
    touch tree uv wc
""".split())  # fmt: skip  # noqa: SIM905
_PATTERN_FIRST = ("awk", "grep", "jq", "rg", "sed")
# After one of these words, a path is a text or is read from another folder.
_ENDS_PATHS = frozenset("""
    -C -c -m -path -regex -wholename -exec -execdir --directory --git-dir --work-tree --grep config
    remote submodule
""".split())  # fmt: skip  # noqa: SIM905


class Shortener:
    """For the commands of one session."""

    def __init__(self, cwd: str) -> None:
        self._cwd = cwd
        self._names = spellings(cwd)

    def shorten(self, command: str, limit: int, ran_in: str = "", keep_pipes: bool = False) -> str:
        names_cwd = any(name in command for name in self._names)
        if len(command) <= limit and not names_cwd and not _NEEDS_PARSING.search(command):
            return one_line(command)
        names = self._names if names_cwd else []
        return _fit(_segments(command, keep_pipes, names, ran_in in ("", self._cwd)), limit)


def _segments(command: str, keep_pipes: bool, names: list[str], is_there: bool) -> list[str]:
    """`names` spell the session's folder, and `is_there` says that the command starts in it."""
    source = command.encode()
    root = parse(source)
    if root is None:
        return _around_a_heredoc(command, keep_pipes)
    rewrite = _Rewrite(source, keep_pipes)
    if names:
        rewrite.use_folder(root, names, is_there)
    return rewrite.segments(root) or [one_line(command)]


def _around_a_heredoc(command: str, keep_pipes: bool) -> list[str]:
    heredoc = first_heredoc(command)
    if heredoc is None:
        return [one_line(command)]
    opening = f"{heredoc.before}{heredoc.operator}{heredoc.after} {_first_line(heredoc.body)}"
    if not heredoc.rest.strip():
        return [one_line(opening)]
    first, *others = _segments(heredoc.rest, keep_pipes, names=[], is_there=False)
    return [one_line(opening), f"; {first}", *others]


def ends_in_trimming(command: str) -> bool:
    _, pipe, last = command.rpartition("|")
    return bool(pipe) and last.lstrip().startswith(("head", "tail"))


def _first_line(body: str) -> str:
    first, _, rest = body.strip().partition("\n")
    return f"{first} {ELLIPSIS}" if rest else first


class _Rewrite:
    """The replacements to make in one command."""

    def __init__(self, source: bytes, keep_pipes: bool) -> None:
        self._source = source
        self._keep_pipes = keep_pipes
        self._names: list[str] = []  # of the session's folder, while the shell is in it
        self._edits: list[tuple[int, int, str]] = []
        self._breaks: list[int] = []  # where a later command's separator starts
        self._start = 0

    def use_folder(self, root: Node, names: list[str], is_there: bool) -> None:
        """Drop an opening `cd` to the session's folder, and make paths relative while there."""
        first = root
        while first.type != "command" and first.named_children:
            first = next(
                (c for c in first.named_children if c.type != "comment"), first.children[0]
            )
        words = [unquoted(word) for word in first.children]
        separator = re.match(rb"\s*(?:&&|;|\n)\s*(?=\S)", self._source[first.end_byte :])
        opens = not re.sub(rb"#[^\n]*", b"", self._source[: first.start_byte]).strip()
        goes_there = len(words) == 2 and words[0] == "cd" and words[1].rstrip("/\\") in names
        if opens and goes_there and separator:
            self._start = first.end_byte + separator.end()
        if is_there or self._start:
            self._names = names

    def segments(self, root: Node) -> list[str]:
        """The shortened command, split before each separator."""
        for node, children, is_captured in walk(root):
            if node.end_byte > self._start:
                self._visit(node, children, is_captured)
        marks = [(at, at, None) for at in self._breaks]
        segments, at = [""], self._start
        for start, end, text in sorted([*marks, *self._edits], key=lambda edit: edit[:2]):
            if start < at:
                continue
            segments[-1] += self._source[at:start].decode()
            at = end
            if text is None:
                segments.append("")
            else:
                segments[-1] += text
        segments[-1] += self._source[at:].decode()
        lines = [one_line(segment.replace("\\\n", " ")) for segment in segments]
        return [line for line in lines if line]

    def _visit(self, node: Node, children: list[Node], is_captured: bool) -> None:
        kind = node.type
        if kind in ("comment", "heredoc_end"):
            self._replace(node, "")
        elif kind == "heredoc_body":
            self._replace(node, _first_line(text_of(node)))
        elif kind in ("string", "raw_string") and self._is_a_script(node):
            quote = text_of(node)[0]
            script = _segments(unquoted(node), keep_pipes=True, names=[], is_there=False)
            self._replace(node, f"{quote}{_joined(script)}{quote}")
        elif kind == "file_redirect":
            self._visit_redirect(node, children, is_captured)
        elif kind == "pipeline" and not is_captured and not self._keep_pipes:
            self._drop_trimming(node, children)
        elif kind == "command" and self._names:
            self._make_relative(words_of(children))
        if kind in _SEQUENCES or kind == "list":
            self._separate(kind, children, is_captured)

    def _is_a_script(self, string: Node) -> bool:
        """Whether this is several lines for another shell, where a comment ends with its line."""
        if self._source.find(b"\n", string.start_byte, string.end_byte) < 0:
            return False
        before = self._source[max(0, string.start_byte - _PROGRAM_BYTES) : string.start_byte]
        return re.search(_RUNS_A_SCRIPT, before) is not None

    def _replace(self, node: Node, text: str) -> None:
        self._edits.append((node.start_byte, node.end_byte, text))

    def _drop(self, start: int, end: int) -> None:
        while self._source[start - 1 : start] == b" ":
            start -= 1
        self._edits.append((start, end, ""))

    def _visit_redirect(self, node: Node, children: list[Node], is_captured: bool) -> None:
        if _SILENCER.fullmatch(self._source, node.start_byte, node.end_byte):
            self._drop(node.start_byte, node.end_byte)
        elif self._names:
            self._relative(children[-1])

    def _drop_trimming(self, pipeline: Node, children: list[Node]) -> None:
        """A closing `head` or `tail` goes, unless its output goes on to a file or a program."""
        last = children[-1]
        goes_on = re.compile(rb"[ \t]*(?:>|\|(?!\|))").match(self._source, pipeline.end_byte)
        if not goes_on and _TRIMMER.fullmatch(self._source, last.start_byte, last.end_byte):
            self._drop(children[-2].start_byte, last.end_byte)

    def _separate(self, kind: str, children: list[Node], is_captured: bool) -> None:
        """Put `;` where a line break ended a command, and note where the later commands start."""
        if kind == "command" and b"\n" not in self._source:
            return
        for before, after in pairwise(child for child in children if child.type != "comment"):
            end = before.end_byte
            if after.type in ("&&", "||", ";"):
                if not is_captured:
                    self._breaks.append(end)
                continue
            has_break = b"\n" in self._source[end : after.start_byte].replace(b"\\\n", b"")
            if has_break and before.is_named and after.type not in (")", ";;"):
                self._edits.append((end, end, ";"))
                if not is_captured:
                    self._breaks.append(end)

    def _make_relative(self, words: list[Node]) -> None:
        if not words:
            return
        program, *arguments = words
        self._relative(program, is_program=True)
        name = unquoted(program).rpartition("/")[2]
        texts = [unquoted(argument) for argument in arguments]
        links = name == "cp" and any(re.match(r"-\w*s|--symbolic", text) for text in texts)
        if name in _OPENS_PATHS and not links:
            self._relative_operands(name, arguments, texts)
        if name in ("cd", "pushd", "popd"):
            self._names = []

    def _relative_operands(self, name: str, arguments: list[Node], texts: list[str]) -> None:
        awaits_pattern = name in _PATTERN_FIRST
        for position, (argument, text) in enumerate(zip(arguments, texts, strict=True)):
            if text.partition("=")[0] in _ENDS_PATHS and name not in _PATTERN_FIRST:
                if text == "-C" and arguments[position + 1 :]:
                    self._relative(arguments[position + 1])
                return
            if text.startswith("-") or text.isdigit():
                continue
            if not awaits_pattern and texts[position - 1 : position] != ["-e"]:
                self._relative(argument)
            awaits_pattern = False

    def _relative(self, word: Node, is_program: bool = False) -> None:
        text = text_of(word)
        quote = text[0] if text.startswith(("'", '"')) else ""
        for name in self._names:
            if not text.startswith(name, len(quote)):
                continue
            rest = text[len(quote) + len(name) :]
            if rest in (quote, f"/{quote}"):
                self._replace(word, f"{quote}.{rest}")
            elif re.match(r"[/\\][\w.*@\[]", rest):
                start = "./" if is_program else ""
                self._replace(word, f"{quote}{start}{rest[1:]}")
            return


def _joined(segments: list[str]) -> str:
    return "".join(each if each.startswith(";") else f" {each}" for each in segments).strip()


def _most_telling(segments: list[str]) -> list[str]:
    """The last few, in their order. One that only looks gives way, and a commit or push stays."""
    said = [each for each in segments if not re.match(r"\W+(?:echo|done|fi)\b|\W*$", each)]
    if len(said) <= _MOST_LAST_COMMANDS:
        return said

    def weight(position: int) -> tuple[bool, bool, int]:
        effects = effects_of(re.sub(r"^[&|; ]+(?:(?:do|then|else) )?", "", said[position]))
        is_milestone = not effects.isdisjoint({Effect.COMMITS, Effect.PUSHES})
        return is_milestone, bool(effects - {Effect.LOOKS}), position

    best = sorted(range(len(said))[-_MOST_WEIGHED:], key=weight)[-_MOST_LAST_COMMANDS:]
    return [said[position] for position in sorted(best)]


def _fit(segments: list[str], limit: int) -> str:
    """A chain that is too long keeps the opening of its last commands, such as a push."""
    whole = _joined(segments)
    if len(whole) <= limit:
        return whole
    head = limit * 13 // 20
    count, length = 0, 0
    while length <= head and count < len(segments):
        length += len(segments[count]) + 1
        count += 1
    later = segments[count:]
    kept = _most_telling(later)
    share = (limit - head) // max(1, len(kept)) - 1
    if not kept or share < 8:
        return keep_start(whole, limit)
    tail = [keep_start(each, share) for each in kept]
    first = keep_start(_joined(segments[:count]), limit - len(_joined(tail)) - 3)
    if len(kept) < len(later) and not first.endswith(ELLIPSIS):
        first += f" {ELLIPSIS}"
    return _joined([first, *tail])
