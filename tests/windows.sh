#!/usr/bin/env bash
# Run the tests on Windows Python under Wine: `make test-windows`. There is no git for it, so the
# tests that need git are skipped. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."
work=$PWD/build/windows
export WINEPREFIX=$work/prefix WINEDEBUG=-all
export WINEPATH="Z:$work/python;Z:$work/python/Library/bin"
# With Wine's own ucrtbase, a contended lock fails falsely.
export WINEDLLOVERRIDES='mscoree,mshtml,winedbg.exe=;ucrtbase=n,b'

# With no network but loopback, and with pipes for all three standard streams.
in_wine() {
    true | unshare --net --map-root-user sh -c 'ip link set lo up && exec wine "$@"' - "$@" 2>&1 | cat
}

if [ ! -e "$work/ready" ] || [ pyproject.toml -nt "$work/ready" ]; then
    rm -rf "$work" && mkdir -p "$work"
    # Python 3.12 needs functions that Wine 8 lacks.
    micromamba create --yes --quiet --prefix "$work/python" --platform win-64 -c conda-forge python=3.11
    "$PYTHON" -m pip download --quiet --dest "$work/wheels" --platform win_amd64 --python-version 3.11 \
        --only-binary=:all: '.[dev]' colorama
    in_wine winecfg -v win10
    # tiktoken asks this library for random bytes.
    printf 'LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >"$work/random.def"
    x86_64-w64-mingw32-ld --shared --entry 0 "$work/random.def" \
        -o "$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll"
    in_wine "$work/python/python.exe" -m venv "Z:$work/venv"
    touch "$work/ready"
fi

"$PYTHON" -m pip wheel --quiet --no-deps --wheel-dir "$work/wheels" .
python=$work/venv/Scripts/python.exe
in_wine "$python" -m pip uninstall --quiet --yes project-transcript
in_wine "$python" -m pip install --quiet --no-index --find-links "Z:$work/wheels" 'project-transcript[dev]'
in_wine "$python" -m pytest -p no:cacheprovider "$@"
