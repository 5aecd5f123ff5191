"""The screen of `browse`. Whatever reads the disk runs in a thread, so typing never waits."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, ClassVar

from rich.text import Text
from textual import work
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Input, OptionList, Static
from textual.worker import get_current_worker

from projector import agents
from projector.base.errors import ProjectorError, explain
from projector.base.files import shown
from projector.base.text import inert, joined, keep_start, plural
from projector.browse import sessions
from projector.browse.sessions import Launch, Row
from projector.projects.discover import synced
from projector.projects.names import day, pull_request_of
from projector.projects.stores import all_stores, forget_everywhere
from projector.store.store import Store
from projector.view.fit import flat

_PAUSE_SECONDS = 0.15  # in typing or moving, after which we look
_FIRST_ROWS = 60
_BRANCH_CHARS = 14
_KEYS = {
    "enter": ("resume", "resume"),
    "ctrl+n": ("start", "new agent"),
    "tab": ("flip", "view/talk"),
    "ctrl+y": ("copy", "copy id"),
    "ctrl+s": ("save", "save page"),
    "ctrl+x": ("forget", "forget"),
    "ctrl+a": ("widen", "all projects"),
    "escape": ("quit", "quit"),
    "up": ("move(-1)", ""),
    "down": ("move(1)", ""),
    "pageup": ("scroll(-1)", ""),
    "pagedown": ("scroll(1)", "scroll"),
}


class Choice(ModalScreen[int]):
    BINDINGS: ClassVar[list[BindingType]] = [("escape", "dismiss")]

    def __init__(self, question: str, answers: list[str]) -> None:
        super().__init__()
        self._question, self._answers = question, answers

    def compose(self) -> ComposeResult:
        yield Container(Static(Text(self._question)), OptionList(*map(Text, self._answers)))

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.dismiss(event.option_index)


class Browser(App[Launch]):
    """It ends with the client to start, if any."""

    CSS_PATH = "screen.tcss"
    ENABLE_COMMAND_PALETTE = False
    HORIZONTAL_BREAKPOINTS = [(0, "narrow"), (140, "wide")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(key, f"key({action!r})", priority=True) for key, (action, _) in _KEYS.items()
    ]

    def __init__(self, here: Store, only_stored: bool = False, everywhere: bool = False) -> None:
        super().__init__()
        self._here, self._only_stored, self._everywhere = here, only_stored, everywhere
        self._rows: list[Row] = []
        self._as_conversation = False
        self._words = Input(placeholder="Type to search", compact=True)
        self._list = OptionList(id="list")
        self._preview = Static(id="preview")
        self._pane = VerticalScroll(self._preview, can_focus=False)

    def compose(self) -> ComposeResult:
        keys = Text()
        for key, (_, label) in _KEYS.items():
            if label:
                name = key.replace("ctrl+", "^").replace("pagedown", "pgup/dn")
                keys.append(name, "bold yellow").append(f" {label}  ".replace(" ", "\xa0", 2))
        self._list.can_focus = False
        yield self._words
        yield Container(self._list, self._pane, id="panes")
        yield Static(keys, id="keys")

    def on_mount(self) -> None:
        self._fill("")
        self._sync()

    def on_input_changed(self, event: Input.Changed) -> None:
        self._as_conversation = bool(event.value.strip())
        self._fill(event.value.strip())

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        if event.option_list is self._list and self._chosen:
            self._show(self._chosen)

    @property
    def _chosen(self) -> Row | None:
        place = self._list.highlighted
        return None if place is None else self._rows[place]

    def _stores(self) -> list[Store]:
        return all_stores(self._here) if self._everywhere else [self._here]

    # In threads

    @work(thread=True, exit_on_error=False)
    def _sync(self) -> None:
        before = self._here.files()
        synced([self._here], self._only_stored, _until_cancelled)
        if self._here.files().keys() != before.keys():
            self._on_screen(self._fill, self._words.value.strip())

    @work(thread=True, exclusive=True, group="list", exit_on_error=False)
    def _fill(self, words: str) -> None:
        rows = sessions.newest(self._stores())
        if words:
            self._on_screen(setattr, self._list, "border_title", "Searching…")
            _wait_for_a_pause()
            rows = sessions.matching(self._stores(), words, _until_cancelled)
        try:
            self._on_screen(self._add_rows, list(islice(rows, _FIRST_ROWS)), True)
            self._on_screen(self._add_rows, list(rows), False)
        except (ProjectorError, OSError) as error:
            self._on_screen(self._complain, error)

    @work(thread=True, exclusive=True, group="preview", exit_on_error=False)
    def _show(self, row: Row) -> None:
        _wait_for_a_pause()
        try:
            content = sessions.preview(row, self._as_conversation)
        except (ProjectorError, OSError) as error:
            content = Text(inert(explain(error)), "red")
        self._on_screen(self._preview.update, content)
        self._on_screen(self._pane.scroll_to, 0, 0)

    def _on_screen(self, change: Callable[..., Any], *arguments: object) -> None:
        _stop_if_cancelled()
        self.call_from_thread(change, *arguments)

    def _add_rows(self, rows: list[Row], are_the_first: bool) -> None:
        if are_the_first:
            self._rows = []
            self._list.clear_options()
        self._rows += rows
        self._list.add_options(map(self._line, rows))
        where = "all projects" if self._everywhere else "this project"
        self._list.border_title = f"{plural(len(self._rows), 'session')} in {where}"
        if not self._rows:
            self.workers.cancel_group(self, "preview")
            self._preview.update(Text("No session here. ^a looks in all projects."))
        elif are_the_first:
            self._list.highlighted = 0

    def _line(self, row: Row) -> Text:
        header = row.header
        project = (row.store.project or row.store.folder).name if self._everywhere else ""
        branch = keep_start(flat(header.branch), _BRANCH_CHARS)
        return Text.assemble(
            (f"{day(header)} {agents.name_in(header):<8} ", "dim"),
            (f"{branch:<{_BRANCH_CHARS}} ", "cyan"),
            (f"{keep_start(flat(pull_request_of(header)), 6):<5} ", "green"),
            flat(joined(": ", project, row.name)),
        )

    # Keys

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "key" or not isinstance(self.screen, Choice)

    async def action_key(self, action: str) -> None:
        try:
            await self.run_action(action)
        except (ProjectorError, OSError) as error:
            self._complain(error)

    def action_move(self, rows: int) -> None:
        if self._list.highlighted is not None:
            self._list.highlighted += rows

    def action_scroll(self, pages: int) -> None:
        self._pane.scroll_relative(y=pages * (self._pane.size.height - 1), animate=False)

    def action_flip(self) -> None:
        self._as_conversation = not self._as_conversation
        if self._chosen:
            self._show(self._chosen)

    def action_widen(self) -> None:
        self._everywhere = not self._everywhere
        self._fill(self._words.value.strip())

    def action_copy(self) -> None:
        if row := self._chosen:
            self.copy_to_clipboard(row.header.session)
            self._tell(f"Sent to the terminal's clipboard: {row.header.session}")

    def action_save(self) -> None:
        if row := self._chosen:
            self._tell(f"Wrote {shown(sessions.save_page(row))}")

    def action_resume(self) -> None:
        if self._chosen and (launch := sessions.resuming(self._chosen)):
            self.exit(launch)
        else:
            self.action_start("It can't be resumed: its transcript or its folder is gone. ")

    def action_start(self, reason: str = "") -> None:
        row, installed = self._chosen, sessions.installed_agents()
        if not installed:
            raise ProjectorError(f"{reason}None of {agents.names()} is on the PATH")
        if row:
            starts = {each.title: sessions.fresh_start(row, each) for each in installed}
            launches = list(starts.values())
            question = Choice(f"{reason}Start afresh with its view, in:", list(starts))
            self.push_screen(question, lambda n: None if n is None else self.exit(launches[n]))

    def action_forget(self) -> None:
        row = self._chosen

        def forget(answer: int | None) -> None:
            try:
                if row and answer:
                    forget_everywhere(row.store, {row.header.session})
                    self._fill(self._words.value.strip())
            except (ProjectorError, OSError) as error:
                self._complain(error)

        if row:
            question = f"Delete our bundle and notes of “{keep_start(flat(row.name), 60)}”?"
            self.push_screen(Choice(question, ["No, keep it", "Yes, forget it"]), forget)

    def _tell(self, text: str) -> None:
        self.notify(inert(text), markup=False)

    def _complain(self, error: ProjectorError | OSError) -> None:
        self._tell(self._here.gate.mask(explain(error)))


class _Cancelled(Exception):
    """Ends a thread whose answer nobody waits for."""


def _stop_if_cancelled() -> None:
    if get_current_worker().is_cancelled:
        raise _Cancelled


def _wait_for_a_pause() -> None:
    get_current_worker().cancelled_event.wait(_PAUSE_SECONDS)
    _stop_if_cancelled()


def _until_cancelled(names: list[str]) -> Iterator[str]:
    for name in names:
        _stop_if_cancelled()
        yield name
