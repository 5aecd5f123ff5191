"""`list`, and the way that it and `search` print sessions."""

import sys
from pathlib import Path
from typing import NamedTuple

from projector.bundle.model import Header
from projector.cli.options import AllOption, JsonOption, StoreOption, chosen_stores
from projector.cli.output import say, say_json, table, tokens
from projector.recall.catalog import day, headers, label, line_for, recency, short_ids
from projector.store import index
from projector.store.location import chosen_store
from projector.store.store import Store
from projector.tokens.count import TokenCounter


class Listed(NamedTuple):
    store: Store
    header: Header
    short_id: str

    @property
    def place(self) -> str:
        return (self.store.project or self.store.folder).name

    def as_json(self) -> dict[str, object]:
        fields = ("session", "ts", "end", "objective", "title", "branch", "cwd")
        return {name: getattr(self.header, name) for name in fields} | {
            "store": str(self.store.folder)
        }


def listed(named_store: Path | None, everywhere: bool) -> list[tuple[Listed, index.Row]]:
    found = []
    counter = TokenCounter()
    for store in chosen_stores(named_store, everywhere):
        rows = {row.session: row for row in index.read(store, counter)}
        ids = short_ids(rows)
        found += [
            (Listed(store, h, ids[h.session]), rows[h.session])
            for h in headers(store)
            if h.session in rows
        ]
    return sorted(found, key=lambda each: recency(each[0].header), reverse=True)


def say_none(named_store: Path | None) -> None:
    folder = chosen_store(named_store).folder
    missing = ", which does not exist" if named_store and not folder.exists() else ""
    say(f"No bundles in {folder}{missing}. `project-transcript --all` projects old sessions.")


def command(
    everywhere: AllOption = False, named_store: StoreOption = None, as_json: JsonOption = False
) -> None:
    """List the stored sessions, the newest first."""
    found = listed(named_store, everywhere)
    if as_json:
        say_json(
            [
                each.as_json() | {"tokens": row.tokens, "encoding": row.encoding}
                for each, row in found
            ]
        )
    elif not found:
        say_none(named_store)
    elif sys.stdout.isatty():
        table(
            ("session", "last active", "tokens", "project" if everywhere else "branch", "about"),
            [
                (
                    (each.short_id, "cyan"),
                    day(each.header),
                    tokens(row.tokens, row.is_exact),
                    (each.place if everywhere else each.header.branch)[:24],
                    label(each.header),
                )
                for each, row in found
            ],
            numeric=("tokens",),
        )
    else:
        say(
            "\n".join(
                line_for(e.header, e.short_id, _detail(e, row, everywhere)) for e, row in found
            )
        )


def _detail(each: Listed, row: index.Row, everywhere: bool) -> str:
    size = f"{row.tokens}t" if row.is_exact else f"~{row.tokens}t"
    return f"{size} [{each.place}]" if everywhere else size
