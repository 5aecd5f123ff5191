"""What each part of a command does."""

import pytest

from projector.shell.parts import parts_of

EXAMPLES = {
    "LOOKS": [
        "ls -la", "git status", "git -C web log --grep commit", "grep -rn test .", "sed -n 1,9p a",
        "cat tests/test_a.py", "gh pr view 7", "git branch", "git stash list", "pytest --version",
        "echo 'git push'", "git commit --dry-run", "command -v pytest", "ls > /dev/null",
        "gh run view 7", "docker compose logs web", "find . -exec grep -l x {} +", "test -f a",
        "pytest --collect-only", "npm version", "git branch -r --contains 12c48f6",
        "gh api graphql -f query=viewer", "man git commit",
    ],
    "CHECKS": [
        "pytest -x", "env CI=1 pytest", "sudo -u app time make test", "npx -y jest", "npm test",
        "npm run lint:fix", "uv run --with x python3.12 -m pytest", "timeout 60 go vet ./...",
        "cargo +nightly clippy", "ruff check .", "./run_tests.sh", "bash -c 'tsc --noEmit'",
        "pnpm --filter web build", "make", "npx vitest@latest run", ".venv/bin/mypy",
        "mise run test", "docker compose exec -T -e CI=1 app pytest", "yarn workspace web test",
        "php artisan test", "./gradlew :app:testDebugUnitTest", "mvn clean install", "npm t",
        "npx ng test", "cargo fmt --check", "cross-env CI=1 jest", "npx @playwright/test test",
        "make -j 8", "conda run -n shop pytest", "bin/test", "pnpm --filter api exec jest",
    ],
    "CHANGES": [
        "npm install x@latest", "npm install jest", "npm ci", "pip install pytest", "rm -r tests",
        "sed -i s/a/b/ test.py", "ruff format .", "git stash push", "git checkout -b test",
        "make clean", "git branch -D old", "mkdir test", "go run ./cmd/check",
        "rm -rf logs", "npm version patch", "go get example.com/x", "sed -Ei s/a/b/ a.py",
        "helm upgrade shop . --version 1.2", "find . -name '*.db' -exec rm {} +", "cargo fmt",
        "curl --request DELETE localhost/1", "python seed_test_data.py", "npm run db:test:reset",
        "docker compose exec db psql", "ssh host git push", "./check-setup.sh",
    ],
    "COMMITS": [
        "git commit -m 'run the test'", "git -c user.name=a commit --amend", "op run -- git commit",
    ],
    "PUSHES": ["git push --force", "GIT_TRACE=1 git push"],
}  # fmt: skip


def effects(command):
    return [part.effect.name for part in parts_of(command)]


@pytest.mark.parametrize(
    ("command", "effect"), [(each, effect) for effect in EXAMPLES for each in EXAMPLES[effect]]
)
def test_one_command(command, effect):
    assert effects(command) == [effect]


def test_each_part_of_a_chain():
    chain = "echo a > notes && make test | tail; git commit -am x && git push"
    assert effects(chain) == ["LOOKS", "CHANGES", "CHECKS", "LOOKS", "COMMITS", "PUSHES"]


def test_a_heredoc_and_a_comment_are_not_commands():
    assert effects("# git push\ncat <<EOF\ngit commit\nEOF") == ["LOOKS"]


def test_what_follows_a_heredoc_that_the_grammar_refuses():
    command = "python - <<'EOF' 2>&1 | tail\ngit commit\nEOF\ngit push"
    assert effects(command) == ["CHANGES", "LOOKS", "PUSHES"]


def test_a_command_that_was_cut_inside_a_quote():
    assert effects('git commit -m "Stop sta… && git push') == ["COMMITS", "PUSHES"]


def test_a_part_knows_when_it_runs_elsewhere():
    parts = parts_of("make; git -C ../api commit; cd web && make")
    assert [part.folder for part in parts] == ["", "../api", "web", "web"]
