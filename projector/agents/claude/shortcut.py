"""Spare ijson what the reader would pass over.

That is progress, snapshots, most attachments, and the client's own copy of a file that was read or
changed. Each is recognised by its two ends, in the exact form that Claude Code writes, and stands
in the stream as the little that the reader takes from it. Any other line, or one that shows a sign
of damage, is parsed in full.
"""

import re

_OPENING = b'{"parentUuid":'
_FIELD = rb'"\w++":(?:"(?:[^"\\]++|\\.)*+"|null|false|true|\d++)'
# As in: {"parentUuid":"a1","isSidechain":false,"cwd":"/shop","type":"progress",
_HEAD = re.compile(
    rb"""(?x)
    \{"parentUuid":(?:null|"[\w-]*+"),"isSidechain":false,
    (?: (?!"type") %b, )*+
    (?: "type":"(progress)",
      | "attachment":\{"type":"(?!queued_command|hook_additional_context)\w++" )
    """
    % _FIELD
)
# What closes the record itself. A record nested in it has neither field before its uuid.
_TAIL_STARTS = {b"progress": b'ToolUseID":"', None: b'"type":"attachment",'}
# As in: ToolUseID":"toolu_1","uuid":"b2","timestamp":"…"}
_TAIL = re.compile(
    rb"""(?x)
    (?: ToolUseID":"[^"\\]*+", | "type":"attachment", )
    (?: (?!"uuid") %b, )*+
    "uuid":("[\w-]*+")
    (?: ,%b )*+ \}\r?\n
    """
    % (_FIELD, _FIELD)
)
_TAIL_BYTES = 1500
_SNAPSHOT = b'{"type":"file-history-snapshot",'
_SNAPSHOT_ENDS = (b'"isSnapshotUpdate":false}\n', b'"isSnapshotUpdate":true}\n')
_COPY = b',"toolUseResult":{'
_COPY_OF_A_FILE = re.compile(
    rb'"type":"(?:text","file|create","filePath|update","filePath)"|"filePath":"[^"]*+","oldString"'
)
_AFTER_THE_COPY = b'},"sourceToolAssistantUUID":"'
_BEFORE_THE_COPY = re.compile(rb'\]\},"uuid":"[\w-]++","timestamp":"[^"]++"$')
_WORTH_CUTTING = 3000


def slim(line: bytes) -> bytes:
    if head := _HEAD.match(line):
        tail_start = line.rfind(_TAIL_STARTS[head[1]], -_TAIL_BYTES)
        tail = _TAIL.fullmatch(line, max(0, tail_start))
        if tail and _stands_alone(line, _OPENING):
            return b'{"type":"progress","uuid":%b}\n' % tail[1]
    is_snapshot = line.startswith(_SNAPSHOT) and line.endswith(_SNAPSHOT_ENDS)
    if is_snapshot and _stands_alone(line, b'"type":'):
        return b'{"type":"progress"}\n'
    is_long = len(line) > _WORTH_CUTTING and line.startswith(_OPENING)
    return _without_the_copy(line) if is_long else line


def _without_the_copy(line: bytes) -> bytes:
    start = line.find(_COPY)
    if start < 0 or not _COPY_OF_A_FILE.match(line, start + len(_COPY)):
        return line
    is_the_records_own = _BEFORE_THE_COPY.search(line, max(0, start - _TAIL_BYTES), start)
    if not is_the_records_own or not _stands_alone(line, _OPENING):
        return line
    end = line.rfind(_AFTER_THE_COPY, -_TAIL_BYTES)
    if end > start:
        return line[:start] + line[end + 1 :]
    return line[:start] + b"}\n" if line.endswith(b"}}\n") else line


def _stands_alone(line: bytes, sign_of_another: bytes) -> bool:
    return b"\0" not in line and line.find(sign_of_another, 2) < 0
