"""The hook is put where its client reads it, and a project without one is named."""


def test_codex_gets_a_worktrees_hook_in_the_main_checkout(machine):
    machine.repository()
    linked = machine.root / "linked"
    machine.git("worktree", "add", linked)
    there = {"cwd": linked, "env": {"CLAUDE_PROJECT_DIR": None}}
    machine.run("install", "--agent", "codex", **there)
    assert (machine.project / ".codex" / "hooks.json").exists()
    assert machine.git("status", "--porcelain") == ""
    machine.run("uninstall", "--agent", "codex", **there)
    assert not list(machine.root.rglob("hooks.json"))


def test_codex_does_not_offer_the_skill_to_its_model(machine):
    machine.run("install", "--agent", "codex")
    policy = machine.project / ".agents" / "skills" / "loadbundle" / "agents" / "openai.yaml"
    assert "policy:\n  allow_implicit_invocation: false\n" in policy.read_text()
    machine.run("uninstall", "--agent", "codex")
    assert not (machine.project / ".agents").exists()


def test_all_names_the_projects_that_it_filled_and_that_have_no_hook(machine):
    machine.run("install")
    machine.file(machine.session(1).turn("Here"))
    machine.project = machine.root / "blog"
    machine.project.mkdir()
    machine.file(machine.session(2).turn("There"))
    named = machine.out("--all").partition("no hook")[2]
    assert "blog" in named
    assert "shop" not in named
    machine.run("install", "--user")
    machine.file(machine.session(3).turn("Again"))
    assert "no hook" not in machine.out("--all")
