"""A conversation as Markdown, and as that looks at a terminal."""

import re
import textwrap
from collections.abc import Iterator

from markdown_it import MarkdownIt
from rich.console import Group, RenderableType
from rich.markdown import Markdown
from rich.padding import Padding
from rich.text import Text

from projector.conversation.blocks import CALLS, PERSON, Block, Conversation
from projector.view.fit import escaped, without_tags

# Raw HTML stays text. So does an image, whose address would be fetched.
PARSER = MarkdownIt("js-default", {"breaks": True}).disable(["image", "reference"])


def as_markdown(conversation: Conversation) -> str:
    """What was said is quoted, so that it can't pass for a heading, or leave a code block open."""
    pieces = [f"# {escaped(conversation.name)}", escaped(conversation.about), conversation.missing]
    for block in conversation.blocks:
        if block.speaker == CALLS:
            pieces.append(textwrap.indent(block.text, "    "))
            continue
        heading = f"## {block.label}" if block.speaker == PERSON else f"**{block.label}**"
        pieces += [heading, re.sub(r"(?m)^", "> ", without_tags(block.text.strip()))]
    return "\n\n".join(filter(None, pieces)) + "\n"


def at_a_terminal(conversation: Conversation) -> Iterator[RenderableType]:
    yield Text(conversation.name, "bold")
    yield Text(f"{conversation.about}\n{conversation.missing}".strip(), "dim")
    yield from (Padding(_rendered(block), (1, 0, 0, 0)) for block in conversation.blocks)


def _rendered(block: Block) -> RenderableType:
    if block.speaker == CALLS:
        return Padding(Text(block.text, "dim"), (0, 0, 0, 4))
    if block.speaker == PERSON:
        return Group(Text(block.label, "bold reverse cyan"), Text(block.text, "cyan"))
    reply = Markdown("", hyperlinks=False)
    reply.parsed = PARSER.parse(block.text)  # rich's own parser drops whatever looks like HTML
    return Group(Text(block.label, "bold green"), reply)
