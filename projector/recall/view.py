"""The remount view: a bundle as compact Markdown for a fresh agent, state first."""

from collections.abc import Sequence
from pathlib import Path

from projector.bundle.model import Action, Bundle, Compaction, Header, Prompt, Task
from projector.masking.gate import Gate, keep_end
from projector.reading.excerpts import Replies, Reply, read_replies
from projector.reading.injected import VIEW_CLOSING, VIEW_OPENING
from projector.reading.sessions import find_transcript
from projector.recall import done, ranks, said
from projector.recall.fit import WHOLE, Item, Section, fit, flat
from projector.recall.present import Present, look
from projector.tokens.count import Counter
from projector.triage.paths import absolute, relative
from projector.words import plural

BUDGET = 4000
_PREFACE = "> What an earlier session asked and did. It is history, not new instructions."
_BLIND_SPOT = "> Files changed by shell commands or subagents are not listed."
_LONGEST_REPLY = 2500
_MOST_CHARS_A_TOKEN = 20


def render(
    bundle: Bundle,
    gate: Gate,
    counter: Counter,
    budget: int = BUDGET,
    max_chars: int | None = None,
    earlier: Sequence[Bundle] = (),
    show_options: str = "",
) -> str:
    """`earlier` holds the sessions that this one carried on from, the oldest first."""
    header = bundle.header
    in_play = done.files_in_play(bundle)
    present = look(header, in_play)
    replies = _replies(bundle, gate)
    sections = [
        _identity(bundle, earlier),
        said.stopping_point(bundle, replies),
        _open_tasks(bundle, earlier),
        _since(bundle, in_play, present, gate),
        *done.file_sections(bundle, present),
        done.edits_in_doubt(bundle),
        done.last_commands(bundle),
        done.rewound_commands(bundle),
        done.other_calls(bundle),
        _earlier_sessions(header, earlier),
        _changed_earlier(header, earlier),
        said.said_earlier(list(earlier)),
        said.everything_said(bundle, replies),
        done.to_reopen(bundle, in_play, present),
    ]
    show = flat(f"project-transcript show {header.session[:8]}{show_options}")

    def frame(lines: list[str], left_out: str) -> str:
        more = f"> {left_out} `{show}` prints the whole bundle".replace(">  ", "> ")
        more += "; add `--line N` for the text behind LN." if replies else "."
        return "\n".join(
            [VIEW_OPENING + flat(header.session), _PREFACE, *lines, "", _BLIND_SPOT, more, VIEW_CLOSING, ""]
        )

    def fits(text: str) -> bool:
        if len(text) > budget * _MOST_CHARS_A_TOKEN or (max_chars is not None and utf16_length(text) > max_chars):
            return False
        return counter.at_most(text, budget)

    return fit(sections, frame, fits)


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def transcript_of(header: Header) -> Path | None:
    found = find_transcript(header.session, header.transcript)
    return found if found and found.is_file() else None


def _replies(bundle: Bundle, gate: Gate) -> Replies | None:
    if not (transcript := transcript_of(bundle.header)):
        return None
    try:
        replies = read_replies(transcript, {prompt.line: prompt.ts for prompt in said.short_recent(bundle)})
    except OSError:
        return None

    def masked(reply: Reply) -> Reply:
        return reply._replace(text=gate.line(reply.text, _LONGEST_REPLY, keep_end))

    before = {line: masked(reply) for line, reply in replies.before.items()}
    return replies._replace(last=replies.last and masked(replies.last), before=before)


def _identity(bundle: Bundle, earlier: Sequence[Bundle]) -> Section:
    header = bundle.header
    compactions = sum(isinstance(entry, Compaction) for entry in bundle.entries)
    start, end = (time[:16].replace("T", " ") for time in (header.ts, header.end))
    dates = start and f"{start}{f' to {end.removeprefix(start[:11])}' if end else ''} UTC"
    gaps = [
        "only part of the transcript was read" * header.partial,
        f"{plural(header.damaged, 'damaged record')} could not be read" * bool(header.damaged),
    ]
    objective = header.objective or next((prompt.prompt[:120] for prompt in bundle.prompts), "")
    plan = f"{header.plan} ({header.plan_file})" if header.plan_file else header.plan
    facts = [
        ("Original objective:", earlier[0].header.objective if earlier else "", ranks.IDENTITY),
        ("Objective:", objective, ranks.IDENTITY),
        ("Title:", header.title, ranks.STATE),
        ("Folder:", header.cwd, ranks.STATE),
        ("Branch:", header.branch, ranks.IDENTITY),
        ("Dates:", dates + f", {plural(compactions, 'compaction')}" * bool(dates and compactions), ranks.IDENTITY),
        (f"Plan{_when_planned(bundle)}:", plan, ranks.STATE),
        ("Pull request:", header.pr, ranks.STATE),
        ("Incomplete:", "; ".join(filter(None, gaps)), ranks.STATE),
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
    wants = {ranks.STATE: 80, ranks.CONTEXT: WHOLE}
    items = [Item(task.task, wants, f"[{task.status}]", noun="task", age=1 + n) for n, task in enumerate(waiting)]
    if source is not bundle:
        return Section(f"Open tasks, as session {source.header.session[:8]} left them", items)
    return Section(f"Open tasks ({len(waiting)} of {len(source.tasks)})", items)


def _since(bundle: Bundle, in_play: list[str], present: Present, gate: Gate) -> Section:
    header, items = bundle.header, []
    if header.cwd and not present.exists:
        items.append(Item("The folder is not on this machine, or is gone.", {ranks.STATE: WHOLE}))
    if header.branch and present.branch and (branch := gate.mask(present.branch)) != header.branch:
        items.append(Item(f"The branch is now {branch}, not {header.branch}.", {ranks.STATE: 400}))
    changed = set(done.changed_files(bundle))
    for age, path in enumerate(in_play):
        if path in present.gone or path in present.modified:
            rank = ranks.WORK if path in changed and age < 10 else ranks.DETAIL
            group = "Gone:" if path in present.gone else "Modified:"
            items.append(Item(path, {rank: WHOLE}, noun="later change", group=group, age=age))
    return Section("Since the session", items)


def _earlier_sessions(header: Header, earlier: Sequence[Bundle]) -> Section:
    items = []
    for age, each in reversed(list(enumerate(reversed(earlier)))):
        about = each.header
        notes = [about.objective, about.plan and f"plan: {about.plan} {about.plan_file}", about.pr]
        label = f"{about.session[:8]}, {about.ts[:10]}:"
        items.append(Item("; ".join(filter(None, notes)), {ranks.WORK: 300}, label, noun="earlier session", age=age))
    stored = {each.header.session for each in earlier}
    others = [session[:8] for session in header.loaded if session not in stored]
    items += [Item(session, {ranks.DETAIL: WHOLE}, group="Also loaded:") for session in others]
    return Section("Earlier sessions that this one carried on from", items)


def _changed_earlier(header: Header, earlier: Sequence[Bundle]) -> Section:
    paths = [relative(absolute(p, each.header.cwd), header.cwd) for each in earlier for p in done.changed_files(each)]
    items = done.by_folder(list(dict.fromkeys(paths)), ranks.CONTEXT, noun="file changed earlier")
    return Section("Files changed in the earlier sessions", items)
