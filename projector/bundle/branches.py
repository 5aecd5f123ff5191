"""Each turn's branch. A bundle writes it only where it changes."""

from projector.bundle.model import Bundle


def branches_of(bundle: Bundle) -> list[str]:
    """One for each prompt. It is empty where the branch is not known."""
    prompts = bundle.prompts
    branch = "" if any(prompt.branch for prompt in prompts) else bundle.header.branch
    branches = []
    for prompt in prompts:
        branch = prompt.branch or branch
        branches.append(branch)
    return branches


def name_every_branch(bundle: Bundle) -> None:
    """So that a turn keeps its branch when it is moved."""
    for prompt, branch in zip(bundle.prompts, branches_of(bundle), strict=True):
        prompt.branch = branch


def keep_only_changes(bundle: Bundle) -> None:
    prompts = bundle.prompts
    has_stayed = all(prompt.branch in ("", bundle.header.branch) for prompt in prompts)
    before = bundle.header.branch if has_stayed else ""
    for prompt in prompts:
        if prompt.branch == before:
            prompt.branch = ""
        before = prompt.branch or before
