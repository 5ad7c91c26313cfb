"""Build the zips that Blender installs: one for each system and each of Blender's two Pythons.

Each holds the package, the weights, the tailored wardrobe and the wheels, so it needs no network and no pip.
"""

import argparse
import platform
import shutil
import subprocess
import sys
import tempfile
import tomllib
from dataclasses import dataclass
from importlib.metadata import distribution, version
from pathlib import Path

import tomlkit
from packaging.requirements import Requirement

from mammos_blender.body.wardrobe import catalogue, store
from mammos_blender.core import precompiled
from tools.wheel_paths import check_paths, gather_licences

ROOT = Path(__file__).parents[1]
TORCH = "2.13.0"
# The project's other dependencies are packed too, at the versions that the tests ran with.
NOT_AS_INSTALLED = {"torch", "scipy"}
# Blender has the first two, the packed wardrobe spares the next three, and only batches need the last.
NOT_PACKED = {"bpy", "numpy", "anny", "pillow", "platformdirs", "psutil"}
# What torch asks for, apart from setuptools, which it uses only to compile extensions.
TORCH_NEEDS = ("filelock", "fsspec", "jinja2", "markupsafe", "mpmath", "networkx", "sympy", "typing-extensions")
SMALL = "threadpoolctl"  # pure Python, so even the zip for a Python with its own torch, numba and scipy can carry it
NUMBA_NEEDS = ("llvmlite",)
# Blender's name for each system, and the wheel tags that run on it.
SYSTEMS = {
    "linux-x64": ("manylinux_2_28_x86_64", "manylinux2014_x86_64"),
    "windows-x64": ("win_amd64",),
    "macos-arm64": ("macosx_14_0_arm64",),
}


@dataclass(frozen=True)
class Series:
    """The Blender versions that share one Python."""

    label: str
    first: str
    beyond: str | None  # the first version that is too new
    scipy: str  # fits the numpy of each of them


SERIES = {"3.11": Series("4.2-5.0", "4.2.0", "5.1.0", "1.15.3"), "3.13": Series("5.1-up", "5.1.0", None, "1.17.1")}


class NoWheelError(Exception):
    """pip could not download something."""


class NoIndexError(NoWheelError):
    """Expected, since PyPI has no torch for Linux without CUDA."""


def download(requirements: list[str], system: str, python: str, folder: Path, index: str | None = None) -> None:
    """Without dependencies, since pip would judge those by this machine's system and not by the zip's."""
    command = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--only-binary=:all:", f"-d{folder}"]
    command += [f"--python-version={python}", *(f"--platform={tag}" for tag in SYSTEMS[system])]
    command += [f"--index-url={index}"] if index else []
    done = subprocess.run([*command, *requirements], capture_output=True, text=True)
    if done.returncode:
        raise NoWheelError(" ".join(line for line in done.stderr.splitlines() if line.startswith("ERROR")))


def fetch_wheels(system: str, python: str, folder: Path, index: str | None) -> None:
    if system.startswith("linux"):  # where plain torch needs gigabytes of CUDA
        try:
            download([f"torch=={TORCH}+cpu"], system, python, folder, index)
        except NoWheelError as error:
            if index:
                raise
            raise NoIndexError("pip finds no torch without CUDA. Set TORCH_INDEX to PyTorch's CPU index.") from error
    else:
        download([f"torch=={TORCH}"], system, python, folder)
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    names = {Requirement(line).name for line in project["dependencies"]} - NOT_AS_INSTALLED - NOT_PACKED
    names |= {*TORCH_NEEDS, *NUMBA_NEEDS}
    others = [f"scipy=={SERIES[python].scipy}", *(f"{name}=={version(name)}" for name in names)]
    download(others, system, python, folder)
    for wheel in folder.glob("*-win_amd64.whl"):
        gather_licences(wheel)


def stage_package(stage: Path) -> None:
    """Blender wants `__init__.py` beside the manifest."""
    shutil.copytree(ROOT / "mammos_blender", stage, ignore=shutil.ignore_patterns("__pycache__"), dirs_exist_ok=True)
    shutil.copytree(ROOT / "models", stage / "models")
    shutil.copy(ROOT / "LICENSE", stage)
    catalogue.pack(stage / store.PACKED.relative_to(ROOT / "mammos_blender"))


def blender_tool(*arguments: str | Path) -> None:
    """The script behind `blender --command extension`, which the bpy wheel has too."""
    bpy = distribution("bpy")
    script = next(file for file in bpy.files or () if file.name == "blender_ext.py")
    subprocess.run([sys.executable, str(bpy.locate_file(script)), *arguments], check=True, stdout=sys.stderr)


def build(out: Path, target: tuple[str, str] | None, index: str | None = None) -> Path:
    """The zip for a system and a Python, or for None the one without the large wheels."""
    manifest = tomlkit.parse((ROOT / "blender_manifest.toml").read_text(encoding="utf-8"))
    label = "no-wheels"
    with tempfile.TemporaryDirectory() as scratch:
        stage = Path(scratch)
        if target:
            system, python = target
            series = SERIES[python]
            fetch_wheels(system, python, stage / "wheels", index)
            label = f"blender-{series.label}-{system}"
            manifest.update(platforms=[system], blender_version_min=series.first)
            manifest.update({"blender_version_max": series.beyond} if series.beyond else {})
        else:
            download([f"{SMALL}=={version(SMALL)}"], "linux-x64", "3.11", stage / "wheels")
        manifest["wheels"] = [f"./wheels/{wheel.name}" for wheel in sorted((stage / "wheels").iterdir())]
        stage_package(stage)
        if target == ("linux-x64", "3.11") and (sys.platform, platform.machine()) == ("linux", "x86_64"):
            folder = stage / precompiled.FOLDER.relative_to(ROOT / "mammos_blender")
            subprocess.run([sys.executable, "-m", "tools.kernels", folder], check=True, cwd=ROOT)
        if not target or target[0].startswith("windows"):
            check_paths(stage, str(manifest["id"]))
        (stage / "blender_manifest.toml").write_text(tomlkit.dumps(manifest), encoding="utf-8")
        path = out / f"{manifest['id']}-{manifest['version']}-{label}.zip"
        blender_tool("build", "--source-dir", stage, "--output-filepath", path)
    blender_tool("validate", path)
    return path


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--out", type=Path, default=Path("dist"), help="the folder for the zips and the batch script")
    add("--system", nargs="+", choices=SYSTEMS, default=list(SYSTEMS), help="default: all")
    add("--python", nargs="+", choices=SERIES, default=list(SERIES), help="3.11 is Blender 4.2 to 5.0. Default: both")
    add("--index", help="the wheel index that has torch for Linux without CUDA (default: pip's own)")
    add("--no-wheels", action="store_true", help="build only a zip for a Python that has torch, numba and scipy")
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    shutil.copy(ROOT / "examples" / "render.py", args.out)

    targets = [(system, python) for system in args.system for python in args.python]
    lines, built, failed = [], 0, False
    for target in [None] if args.no_wheels else targets:
        try:
            path = build(args.out, target, args.index)
            lines.append(f"Built {path} ({path.stat().st_size / 1e6:.0f} MB)")
            built += 1
        except NoWheelError as error:
            lines.append(f"NOT BUILT, {' for Python '.join(target or ())}: {error}")
            failed |= not isinstance(error, NoIndexError)
    print(*lines, sep="\n")
    return int(failed or not built)


if __name__ == "__main__":
    sys.exit(main())
