"""A conversation as one web page that stands alone, runs no script and fetches nothing."""

from html import escape
from importlib.resources import files
from string import Template

from projector.base.paths import without_homes
from projector.base.text import keep_start, one_line
from projector.conversation.blocks import CALLS, PERSON, Block, Conversation
from projector.conversation.markdown import PARSER

_ENTRY_CHARS = 70


def as_page(conversation: Conversation, folder: str) -> bytes:
    """`folder` is the session's, whose home folder is hidden too."""
    contents, blocks = [], []
    for number, block in enumerate(conversation.blocks):
        block = block._replace(
            text=without_homes(block.text, [folder]),
            unfolded=without_homes(block.unfolded, [folder]),
        )
        blocks.append(_element(block, number))
        if block.speaker == PERSON:
            entry = escape(keep_start(one_line(block.text), _ENTRY_CHARS))
            contents.append(f'<li><a href="#p{number}">{entry}</a></li>')
    template = Template((files(__package__) / "page.html").read_text("utf-8"))
    page = template.substitute(
        name=escape(without_homes(conversation.name, [folder])),
        about=escape(conversation.about),
        missing=escape(conversation.missing),
        contents="\n".join(contents),
        blocks="\n".join(blocks),
    )
    return page.encode()


def _element(block: Block, number: int) -> str:
    label, text = escape(block.label), escape(block.text)
    if block.speaker == PERSON:
        return f'<section class="person" id="p{number}"><h2>{label}</h2><p>{text}</p></section>'
    if block.speaker != CALLS:
        return f'<section class="reply"><h2>{label}</h2>{PARSER.render(block.text)}</section>'
    unfolded = f"<p>{escape(block.unfolded or block.text)}</p>"
    return f'<details class="calls"><summary>{text}</summary>{unfolded}</details>'
