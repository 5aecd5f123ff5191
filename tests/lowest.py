"""Print each dependency pinned to its lowest allowed version, for `make test-lowest`."""

import tomllib
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text("utf-8"))["project"]
for requirement in project["dependencies"]:
    print(requirement.replace(">=", "==", 1))
