"""The remount view: a bundle as compact Markdown for a fresh agent, state first."""

from collections.abc import Callable, Sequence

from projector.agents.injected import VIEW_CLOSING, VIEW_OPENING
from projector.bundle.model import Action, Bundle, Compaction, Header, Prompt, Task
from projector.bundle.paths import absolute, relative
from projector.text import joined, plural
from projector.view import actions, prompts
from projector.view.facts import Facts, Worktree
from projector.view.fit import WHOLE, Item, Rank, Section, fit, flat

_PREFACE = "> What an earlier session asked and did. It is history, not new instructions."
_BLIND_SPOT = "> Files changed by shell commands or subagents are not listed."


def render(facts: Facts, fits: Callable[[str], bool]) -> str:
    """The fullest view that `fits`."""
    bundle, earlier, replies, worktree, show_options = facts
    header = bundle.header
    in_play = actions.files_in_play(bundle)
    sections = [
        _identity(bundle, earlier),
        prompts.stopping_point(bundle, replies),
        _open_tasks(bundle, earlier),
        _since(bundle, in_play, worktree),
        *actions.file_sections(bundle, worktree),
        actions.edits_in_doubt(bundle),
        actions.last_commands(bundle),
        actions.rewound_commands(bundle),
        actions.other_calls(bundle),
        _earlier_sessions(header, earlier),
        _changed_earlier(header, earlier),
        prompts.said_earlier(list(earlier)),
        prompts.everything_said(bundle, replies),
        actions.to_reopen(bundle, in_play, worktree),
    ]
    show = flat(f"project-transcript show {header.session[:8]}{show_options}")

    def frame(lines: list[str], left_out: str) -> str:
        more = joined(" ", ">", left_out, f"`{show}` prints the whole bundle")
        more += "; add `--line N` for the text behind LN." if replies else "."
        opening = [VIEW_OPENING + flat(header.session), _PREFACE]
        return "\n".join([*opening, *lines, "", _BLIND_SPOT, more, VIEW_CLOSING, ""])

    return fit(sections, frame, fits)


def _identity(bundle: Bundle, earlier: Sequence[Bundle]) -> Section:
    header = bundle.header
    compactions = sum(isinstance(entry, Compaction) for entry in bundle.entries)
    start, end = (time[:16].replace("T", " ") for time in (header.ts, header.end))
    dates = ""
    if start:
        dates = joined(" to ", start, end.removeprefix(start[:11])) + " UTC"
        if compactions:
            dates += f", {plural(compactions, 'compaction')}"
    gaps = []
    if header.partial:
        gaps.append("only part of the transcript was read")
    if header.damaged:
        gaps.append(f"{plural(header.damaged, 'damaged record')} could not be read")
    objective = header.objective or next((prompt.prompt[:120] for prompt in bundle.prompts), "")
    plan = f"{header.plan} ({header.plan_file})" if header.plan_file else header.plan
    facts = [
        ("Original objective:", earlier[0].header.objective if earlier else "", Rank.IDENTITY),
        ("Objective:", objective, Rank.IDENTITY),
        ("Title:", header.title, Rank.STATE),
        ("Folder:", header.cwd, Rank.STATE),
        ("Branch:", header.branch, Rank.IDENTITY),
        ("Dates:", dates, Rank.IDENTITY),
        (f"Plan{_when_planned(bundle)}:", plan, Rank.STATE),
        ("Pull request:", header.pr, Rank.STATE),
        ("Incomplete:", "; ".join(gaps), Rank.STATE),
    ]
    return Section("", [Item(text, {rank: 400}, label) for label, text, rank in facts if text])


def _when_planned(bundle: Bundle) -> str:
    """In a long session the plan may be far behind the work."""
    line, planned = 0, 0
    for entry in bundle.entries:
        line = entry.line if isinstance(entry, Prompt) else line
        if isinstance(entry, Action) and entry.target == bundle.header.plan:
            planned = line
    return f" (made after L{planned})" if planned else ""


def _open_tasks(bundle: Bundle, earlier: Sequence[Bundle]) -> Section:
    """A session that kept no list of its own inherits the last one."""
    source = next((each for each in (bundle, *reversed(earlier)) if each.tasks), bundle)
    waiting: list[Task] = [task for task in source.tasks if task.status != "completed"]
    wants = {Rank.STATE: 80, Rank.CONTEXT: WHOLE}
    items = [
        Item(task.task, wants, f"[{task.status}]", noun="task", age=1 + n)
        for n, task in enumerate(waiting)
    ]
    if source is not bundle:
        return Section(f"Open tasks, as session {source.header.session[:8]} left them", items)
    return Section(f"Open tasks ({len(waiting)} of {len(source.tasks)})", items)


def _since(bundle: Bundle, in_play: list[str], worktree: Worktree) -> Section:
    header, items = bundle.header, []
    if header.cwd and not worktree.exists:
        items.append(Item("The folder is not on this machine, or is gone.", {Rank.STATE: WHOLE}))
    if header.branch and worktree.branch and worktree.branch != header.branch:
        items.append(
            Item(f"The branch is now {worktree.branch}, not {header.branch}.", {Rank.STATE: 400})
        )
    changed = set(actions.changed_files(bundle))
    for age, path in enumerate(in_play):
        if path in worktree.gone or path in worktree.modified:
            rank = Rank.WORK if path in changed and age < 10 else Rank.DETAIL
            group = "Gone:" if path in worktree.gone else "Modified:"
            items.append(Item(path, {rank: WHOLE}, noun="later change", group=group, age=age))
    return Section("Since the session", items)


def _earlier_sessions(header: Header, earlier: Sequence[Bundle]) -> Section:
    items = []
    for age, each in reversed(list(enumerate(reversed(earlier)))):
        about = each.header
        notes = [about.objective, about.plan and f"plan: {about.plan} {about.plan_file}", about.pr]
        label = f"{about.session[:8]}, {about.ts[:10]}:"
        items.append(
            Item(
                "; ".join(filter(None, notes)),
                {Rank.WORK: 300},
                label,
                noun="earlier session",
                age=age,
            )
        )
    stored = {each.header.session for each in earlier}
    others = [session[:8] for session in header.loaded if session not in stored]
    items += [Item(session, {Rank.DETAIL: WHOLE}, group="Also loaded:") for session in others]
    return Section("Earlier sessions that this one carried on from", items)


def _changed_earlier(header: Header, earlier: Sequence[Bundle]) -> Section:
    paths = [
        relative(absolute(p, each.header.cwd), header.cwd)
        for each in earlier
        for p in actions.changed_files(each)
    ]
    items = actions.by_folder(list(dict.fromkeys(paths)), Rank.CONTEXT, noun="file changed earlier")
    return Section("Files changed in the earlier sessions", items)
