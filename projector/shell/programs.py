"""What is known about common programs, their verbs and their options."""


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Programs that run the rest of their line, each with its options that take a value.
WRAPPERS = {
    **dict.fromkeys(_names("time nohup exec command builtin bunx pnpx caffeinate stdbuf"), ""),
    **dict.fromkeys(_names("cross-env xvfb-run php rtk"), ""),
    "dotenv": "-e",
    **dict.fromkeys(("conda run", "micromamba run"), "-n --name -p --prefix"),
    "env": "-u -C",
    "sudo": "-u -g",
    "nice": "-n",
    "timeout": "-s -k",
    "xargs": "-n -I -P -L -d",
    "npx": "-p --package",
    "uvx": "--from --with --python",
    "uv run": "--with --python -p --project --directory --package --extra --group",
    **dict.fromkeys(("poetry run", "pipenv run", "pdm run", "hatch run", "pipx run"), ""),
    **dict.fromkeys(("bundle exec", "npm exec", "pnpm exec", "pnpm dlx", "yarn dlx"), ""),
    **dict.fromkeys(("mise exec", "mise x", "python -m", "coverage run", "go tool"), ""),
}
# These run the rest of their line in a place that their first operand names.
IN_A_CONTAINER = r"(?:docker|podman)(?:[ -]compose(?: -[fp] \S+)*)? (?:exec|run)\b"
CONTAINER_OPTIONS = _names("-e --env --env-file -u --user -w --workdir -v -p --name --network")
LOOKERS = _names("""
    [ : ag awk base64 basename bat cat cd cmp column comm cut date df diff dig dirname du echo egrep
    exit export false fd fgrep file find grep head hexdump hostname id jq less ls lsof man md5sum nl
    od paste pgrep popd print printenv printf ps pushd pwd read readlink realpath rg sed seq set
    sha256sum shasum sleep sort source stat strings tail test tr tree true type uname uniq wait wc
    which whoami xxd yq break continue command
""")
MOVERS = _names("cd pushd popd chdir set-location push-location pop-location sl")
# PowerShell's, by their verbs.
LOOKING_CMDLET = r"""(?ix)
    (?: get|select|where|sort|format|measure|test|resolve|write|foreach|compare )-\w+
  | (?: set|push|pop )-location | out-(?:string|null|host) | start-sleep | gci | gc | dir
"""
CHECKERS = _names("""
    actionlint ava bats biome ctest eslint flake8 golangci-lint hadolint jest mocha mypy ninja nox
    phpstan phpunit pre-commit pylint pyright pytest rspec rubocop shellcheck staticcheck stylelint
    svelte-check swiftlint tox tsc ty unittest vitest vue-tsc xcodebuild py_compile credo dialyzer
    Invoke-Pester Invoke-ScriptAnalyzer
""")
FORMATTERS = _names("black gofmt isort prettier ruff rustfmt")
# Programs whose first arguments name what to do.
RUNNERS = _names("""
    bazel bun cabal cargo cmake composer cypress dart deno docker dotnet flutter go gradle gradlew
    just make manage.py mise mix mvn mvnw next npm nx playwright pnpm rails rake sbt stack swift
    task terraform turbo vite yarn zig ng artisan
""")
RUNNER_OPTIONS = _names("-C -f -j -w --cwd --dir --filter -F --prefix --workspace --manifest-path")
_CHECK_WORD = """(?: tests?|specs?|lint|check|typecheck|tsc|vet|clippy|build|compile|verify|ci|e2e
                   | validate|nextest|analyze|pytest|mypy|pyright )"""
# As in "test:unit", "testDebug", "fast-ci" and "run_tests.sh", but not "db:test:reset".
CHECK_NAME = rf"""(?x)
    ^(?:run[-_])? {_CHECK_WORD} (?:$|[-_:.A-Z]) | [-_:.] {_CHECK_WORD} (?:\.\w+)?$
  | (?:^|:) (?: assemble | (?:test|lint)[A-Z] ) | [a-z](?:Test|Check)$
"""
CHECK_VERBS = _names("build test lint check typecheck")  # of a program that we don't know
# As in "run_tests.sh" and "test_cart.py", but not "check-setup.sh".
CHECK_SCRIPT = rf"(?x) (?:.*[-_.])? {_CHECK_WORD} \.\w+ | test_\w+\.py"
LOOKING_VERBS = _names("""
    blame cat-file check-ignore checks count-objects describe diff diff-tree doc env fetch
    for-each-ref get grep help images info inspect list log logs ls ls-files ls-remote ls-tree
    merge-base outdated ps range-diff reflog rev-list rev-parse search shortlog show show-ref status
    tasks version view watch why
""")
# After one of these, a word such as "logs" is only a name.
CHANGING_WORDS = _names("""
    add apply bash chmod cp create delete deploy exec install kill ln mkdir mv node python remove
    rm rmdir run sh tar tee touch uninstall up upgrade
""")
LISTING_VERBS = _names("branch config remote tag")  # git's, which only look unless given a name
LISTING_FLAGS = _names("--list --get -l --contains --merged --no-merged --points-at --get-regexp")
WRITING_FLAGS = {
    "sed": r"-[Enrsz]*i|--in-place",
    "find": r"-delete",
    "curl": r"-[sSLfik]*[XdFToO]|--(?:data|json|request|form|upload|output)",
    "gh": r"-[XfF]|--method",
}
# To these, "git" is a name, or a program on another machine.
TAKE_NAMES = CHANGING_WORDS | _names("apt apt-get brew dnf kubectl pkill podman ssh")
# These only move files or processes about, so they say nothing of how a project is run.
CHORES = _names("""
    > chmod chown cp gh git gt jj kill killall ln mkdir mktemp mv open perl pkill rm rmdir sed tar
    tee touch trap unset unzip find
""")
_OTHERS = _names("curl gh git node python python3 uv")
WELL_KNOWN = LOOKERS | CHECKERS | RUNNERS | frozenset(WRAPPERS) | _OTHERS
