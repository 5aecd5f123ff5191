"""Build the plugin's environment, then hand it the event or the command that found it missing.

This runs on whatever Python the machine has, so it imports only the parts of the package that need
nothing installed.
"""

import json
import os
import shutil
import subprocess
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path[:0] = [str(ROOT), str(ROOT / "plugin")]

from projector.base.errors import ProjectorError  # noqa: E402
from projector.base.files import locked, read_if_plain  # noqa: E402
from projector.hook import detach, log  # noqa: E402
from projector.hook.event import option, read_event  # noqa: E402

_STEP_SECONDS = 240
_GET_VOCABULARY = "from projector.base.vocabulary import obtain; obtain(insist=True)"


def _in_environment(data: Path, program: str) -> Path:
    return data / "env" / ("Scripts" if sys.platform == "win32" else "bin") / program


def _tell(news: str) -> None:
    """Whoever ran a command is waiting. The hook's child has no streams, so it tells no one."""
    print(f"project-transcript: {news}", file=sys.stderr, flush=True)


def build(data: Path, wanted: str) -> bool:
    """Whether the environment is ready. If it is not, `failed` has one line for the person."""
    data.mkdir(parents=True, exist_ok=True)
    built, python = data / "built", _in_environment(data, "python")
    with locked(data / "lock", detach.LIMIT_SECONDS):
        if built.exists() and built.read_text("utf-8") == wanted and _still_works(python):
            return True
        built.unlink(missing_ok=True)
        (data / "python").unlink(missing_ok=True)
        shutil.rmtree(data / "env", ignore_errors=True)
        (data / "build.log").unlink(missing_ok=True)
        if problem := _install(data):
            line = f"{problem}. It tries again at each event; see {data / 'build.log'}"
            (data / "failed").write_text(line, "utf-8")
            return False
        (data / "failed").unlink(missing_ok=True)
        _note_python(data)
        built.write_text(wanted, "utf-8")
        return True


def _note_python(data: Path) -> None:
    """For the launcher. A file with the version in its name can't become another version."""
    real = _in_environment(data, "python").resolve()
    if real.name.startswith("python3."):
        (data / "python").write_bytes(os.fsencode(real) + b"\n")


def _still_works(python: Path) -> bool:
    """It does not once the Python behind it has been upgraded or moved."""
    try:
        command: list[str | Path] = [python, "-I", "-c", "import projector"]
        subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=True)
    except (OSError, subprocess.SubprocessError):
        return False
    return True


def _install(data: Path) -> str:
    """What went wrong, if anything."""
    making, filling = _installing(data)
    _tell("making a Python environment (1 of 3)")
    if not _run_step(data, making):
        said = read_if_plain(data / "build.log")
        if b"ensurepip" in said or b"No module named venv" in said:
            return "project-transcript needs Python's venv module: install python3-venv, or uv"
        return "project-transcript could not make an environment to install itself in"
    python = _in_environment(data, "python")
    steps: dict[str, list[str | Path]] = {
        "downloading and installing its packages (2 of 3)": filling,
        "getting the vocabulary for counting tokens (3 of 3)": [
            python,
            "-I",
            "-c",
            _GET_VOCABULARY,
        ],
    }
    for news, step in steps.items():
        _tell(news)
        if not _run_step(data, step):
            return "project-transcript could not install itself, which needs a network once"
    return ""


def _installing(data: Path) -> list[list[str | Path]]:
    python = _in_environment(data, "python")
    if uv := shutil.which("uv"):
        return [
            [uv, "venv", "--no-project", "--python", sys.executable, data / "env"],
            [uv, "pip", "install", "--python", python, ROOT],
        ]
    install = ["install", "--disable-pip-version-check", "--no-compile", "--retries=1", str(ROOT)]
    if find_spec("pip"):  # giving the environment a pip of its own takes longer than all the rest
        return [
            [sys.executable, "-I", "-m", "venv", "--without-pip", data / "env"],
            [sys.executable, "-I", "-m", "pip", "--python", python, *install],
        ]
    return [
        [sys.executable, "-I", "-m", "venv", data / "env"],
        [python, "-I", "-m", "pip", *install],
    ]


def _run_step(data: Path, step: list[str | Path]) -> bool:
    """Whether it succeeds. In the data folder, where no project's settings choose for it."""
    try:
        with open(data / "build.log", "ab") as output:
            subprocess.run(
                step,
                cwd=data,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                timeout=_STEP_SECONDS,
                check=True,
            )
    except (OSError, subprocess.SubprocessError):
        return False
    return True


def main(job: dict[str, str]) -> bytes:
    """In the detached child: build, handle the event so that no session is lost, and finish."""
    data = Path(job["data"])
    if not build(data, job["wanted"]):
        return b""
    if job["event"]:
        hook = [_in_environment(data, "project-transcript"), Path("hook"), Path("--no-remount")]
        subprocess.run(hook, input=job["event"].encode(), check=False)
    _finish(data, job["folder"])
    return b""


def _finish(data: Path, folder: str) -> None:
    """What nobody has to wait for."""
    python = _in_environment(data, "python")
    if sys.platform != "win32":
        os.nice(10)
    # Of several children, the one that makes this file does it.
    with suppress(FileExistsError):
        (data / "first-build").touch(exist_ok=False)
        _run_step(data, [python, "-I", ROOT / "plugin" / "earlier.py", folder])
    _run_step(data, [python, "-I", "-m", "compileall", "-q", data / "env"])


def _on_event(data: Path, wanted: str) -> None:
    log.note_run()
    event = read_event()
    if event.get("hook_event_name") == "SessionStart" and (data / "failed").exists():
        print(json.dumps({"systemMessage": (data / "failed").read_text("utf-8")}), flush=True)
    event.pop("reason", None)  # once the build is done, a /clear must not be noted as new
    if "transcript_path" in event:
        event["transcript_path"] = os.path.abspath(event["transcript_path"])
    folder = os.path.abspath(os.environ.get("CLAUDE_PROJECT_DIR") or event.get("cwd", ""))
    job = {"event": json.dumps(event), "folder": folder, "data": str(data), "wanted": wanted}
    detach.run("build", job, seconds=0)


def _start(data: Path, wanted: str, arguments: list[str]) -> int:
    if arguments[:1] == ["hook"]:
        try:
            _on_event(data, wanted)
        finally:
            os._exit(0)  # whatever happened, the client is not disturbed
    try:
        _tell("setting itself up, or waiting for a set-up that has begun; later runs skip this")
        if build(data, wanted):
            folder = option(arguments, "--project") or os.environ.get("CLAUDE_PROJECT_DIR", ".")
            job = {"event": "", "folder": os.path.abspath(folder), "data": str(data)}
            detach.run("build", job | {"wanted": wanted}, seconds=0)
            return subprocess.call([_in_environment(data, "project-transcript"), *arguments])
        print((data / "failed").read_text("utf-8"))
    except (OSError, ProjectorError) as error:
        print(f"project-transcript could not install itself: {error}")
    return 0  # anything else would abort the skill, and hide the line


if __name__ == "__main__":
    sys.exit(_start(Path(sys.argv[1]).absolute(), sys.argv[2], sys.argv[3:]))
