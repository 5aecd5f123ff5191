"""How we fit into Codex."""

import json
import os
from pathlib import Path

from projector.agents.client import (
    END,
    PERMISSION,
    Caller,
    Client,
    Fields,
    OwnFile,
    Remount,
    Scope,
    checkout_at,
)
from projector.agents.codex.places import codex_folder
from projector.agents.skills import (
    LOAD,
    READING_COMMANDS,
    RECALL,
    SIGNATURE,
    load_text,
    recall_text,
)
from projector.base.checkouts import is_bare, main_checkout, root_of
from projector.base.files import NAME
from projector.base.launcher import in_own_shell

# With this beside the skill, the model is not offered it, and the person can still type it.
_HIDING = f"{SIGNATURE}\npolicy:\n  allow_implicit_invocation: false\n".encode()


class CodexClient(Client):
    title = "Codex"
    start = ("codex",)
    resume = ("codex", "resume")
    variables = Caller(session="CODEX_THREAD_ID")
    sign = "$"
    runs_it = "it runs once trusted in Codex"
    remount = Remount(utf8_bytes=10_000, names_its_terminal=False)  # past that it drops the middle
    after_install = (
        "Start Codex again. It will ask you to trust the hook, which runs only once you do."
    )

    def scope(self, folder: Path | None) -> Scope:
        if folder is None:
            own = codex_folder()
            return Scope(own / "hooks.json", Path.home() / ".agents" / "skills", own)
        top = checkout_at(folder)
        # Codex reads a linked worktree's hooks from the main checkout.
        main = main_checkout(top)
        if not (main / ".git").is_dir() or is_bare(main / ".git"):
            main = top
        return Scope(main / ".codex" / "hooks.json", top / ".agents" / "skills", top, root_of(main))

    def files(self, scope: Scope, program: str, allow: bool) -> list[OwnFile]:
        command = in_own_shell(program)
        settings = scope.skill(LOAD).parent / "agents" / "openai.yaml"
        hiding = OwnFile(settings, _HIDING, f"the settings of ${LOAD}")
        skills = [
            self.skill(scope, LOAD, load_text(command), hiding),
            self.skill(scope, RECALL, recall_text(command)),
        ]
        return [*skills, _rule(scope, program)] if allow else skills

    def hook_entry(self, program: str, event: str) -> dict[str, object]:
        """Codex has no `args`, and warns of a SessionEnd over 3 s."""
        command = f"{in_own_shell(program)} hook --wait 1 --agent codex"
        return {"type": "command", "command": command, "timeout": 3 if event == END else 30}

    def caller(self) -> Caller:
        """In a subagent's shell the thread is the subagent's, and the session its parent's."""
        return Caller(os.environ.get("CODEX_SESSION_ID") or super().caller().session)

    def has_sent(self, fields: Fields) -> bool:
        return os.path.basename(fields.get("transcript_path", "")).startswith("rollout-")


def _rule(scope: Scope, program: str) -> OwnFile:
    """With it, Codex runs our reading commands outside its sandbox."""
    own = scope.top if scope.top == codex_folder() else scope.top / ".codex"
    path = own / "rules" / f"{NAME}.rules"
    pattern = json.dumps([program, READING_COMMANDS], ensure_ascii=False)
    text = f'{SIGNATURE}\nprefix_rule(pattern={pattern}, decision="allow")\n'
    ignore = OwnFile(
        path.with_name(".gitignore"),
        f"{SIGNATURE}\n/{path.name}\n/.gitignore\n".encode(),
        "keeps the rule, which names a path of this machine, out of git",
    )
    return OwnFile(path, text.encode(), PERMISSION, (ignore,) if scope.repository else ())
