"""The names that an edit defines, by one rule for all languages. Its contents are never noted."""

import re

# A keyword and a name, as in "pub async fn total" and "func (c *Cart) Total", or a constant.
_DEFINITION = r"""(?xm)
    ^[ \t]*+ (?: (?:export|default|pub\S*|public|private|static|async|abstract|final|data) \ )*+
    (?: def(?:p|module)? | func(?:\ \([^)\n]*\))? | fn | fun | function | class | struct | enum
      | interface | trait | type | module ) \ ([A-Za-z_][\w.]*+)
    (?= [\[:] | \ *[{=(<] | \ (?:do|struct|interface|extends|implements|func)\b|$)
  | ^(?:export\ )? const\ (?:enum\ )?(\w++) | ^([A-Z][A-Z\d_]{2,}+)\ (?::|=\ )
"""
_PROSE = r"(?i)\.(?:md|mdx|txt|rst|adoc)$|(?:^|/)(?:licen[cs]e|readme|notice|\.gitignore)$"
_MOST_NAMES = 30


def is_prose(path: str) -> bool:
    return re.search(_PROSE, path) is not None


def names_in(text: str, but_not: str) -> str:
    names = _defined(text)
    others = set(_defined(but_not)) if names else set()
    return " ".join([name for name in names if name not in others][:_MOST_NAMES])


def _defined(text: str) -> list[str]:
    return list(dict.fromkeys("".join(found) for found in re.findall(_DEFINITION, text)))
