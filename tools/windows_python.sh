#!/bin/sh
# Sets up Windows' Python 3.11 under Wine in FOLDER, with bpy and the very wheels that the Windows zip carries.
# FOLDER/python then runs it on this machine's files. Needs micromamba, and Wine or else root on Debian.
set -eu
command -v micromamba >/dev/null || { echo "Python for Windows comes from conda-forge: install micromamba." >&2; exit 1; }
if ! command -v wine >/dev/null; then
    [ "$(id -u)" = 0 ] || { echo "Install Wine. On Debian or Ubuntu: sudo apt-get install wine wine64" >&2; exit 1; }
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends wine wine64 >/dev/null
fi
mkdir -p "${1:?usage: windows_python.sh FOLDER}"
folder=$(cd "$1" && pwd)
rm -rf "$folder/root" "$folder/wheels"

CONDA_OVERRIDE_WIN=10 micromamba create -qy -p "$folder/root" --platform win-64 -c conda-forge python=3.11
install() {
    .venv/bin/pip install --quiet --no-compile --target "$folder/root/Lib/site-packages" \
        --platform win_amd64 --python-version 3.11 --only-binary :all: "$@"
}
install 'bpy==4.5.*' 'pytest==9.*' colorama hypothesis pillow platformdirs psutil
.venv/bin/python -c 'import pathlib, sys, tools.extension as zips
zips.fetch_wheels("windows-x64", "3.11", pathlib.Path(sys.argv[1]), None)' "$folder/wheels"
install --no-deps --upgrade "$folder"/wheels/*.whl "$(.venv/bin/pip freeze | grep '^anny==')"
rm -r "$folder/wheels"

# Without KMP_AFFINITY torch's OpenMP stops, and Wine's own C library lacks functions that Windows' has.
cat >"$folder/wine" <<'SCRIPT'
#!/bin/sh
here=$(dirname "$(readlink -f "$0")")
WINEPREFIX=$here/prefix WINEDEBUG=-all KMP_AFFINITY=disabled WINEDLLOVERRIDES=ucrtbase=n,b exec wine "$@"
SCRIPT
cat >"$folder/python.draft" <<'SCRIPT'
#!/bin/bash
# Under Wine, Python does not start unless its streams are pipes or a terminal.
set -o pipefail
here=$(dirname "$(readlink -f "$0")")
: | "$here/wine" "$here/root/python.exe" "$@" 2>&1 | cat
SCRIPT
chmod +x "$folder/wine" "$folder/python.draft"
"$folder/wine" reg add 'HKCU\Software\Wine' /v Version /d win10 /f
mv "$folder/python.draft" "$folder/python"
