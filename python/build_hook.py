"""Makes the sdist and the wheel with the Autotools: the wheel holds what `make install` gives, in weft/_prefix."""

import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
from importlib import metadata
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.builders.sdist import SdistBuilder

# What ./bootstrap makes, and Git ignores.
GENERATED = ["configure", "Makefile.in", "aclocal.m4", "build-aux/*", "m4/libtool.m4", "m4/lt*.m4"]


def run(directory: Path, *command: str) -> None:
    environment = {"CFLAGS": "-O2", "CONFIG_SHELL": "/bin/sh", **os.environ}
    if subprocess.run(command, cwd=directory, env=environment, check=False).returncode != 0:
        sys.exit(f"weft-fem: `{shlex.join(command)}` failed, for the reason above")


def require(what: str, packages: str, *programs: str) -> None:
    if missing := [program for program in programs if not shutil.which(program)]:
        sys.exit(f"weft-fem: {what} needs {', '.join(missing)}. On Debian or Ubuntu: sudo apt-get install {packages}")


def generated_files(tree: Path) -> list[str]:
    return [str(path.relative_to(tree)) for pattern in GENERATED for path in sorted(tree.glob(pattern))]


def copy_sources(root: Path, tree: Path) -> None:
    """Leaves in `tree` a copy of the sources that has an up-to-date configure."""
    is_release = (root / "configure").exists() and not (root / ".git").exists()
    names = [file.relative_path for file in SdistBuilder(str(root)).recurse_included_files()]
    # Installers unpack with times of their own, from which make would conclude that it must run the Autotools.
    moment = time.time() - 60
    for name in names + (generated_files(root) if is_release else []):
        (tree / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(root / name, tree / name)
        os.utime(tree / name, (moment, moment))
    if not is_release:
        what = "a build from Git, unlike one from the sdist,"
        require(what, "autoconf automake libtool", "autoreconf", "automake", "libtoolize")
        run(tree, "autoreconf", "--install")


def cuda_option() -> str:
    try:
        files = metadata.files("nvidia-cuda-runtime") or []
    except metadata.PackageNotFoundError:
        return "--with-cuda=probe"
    header = next(file for file in files if file.name == "cuda.h")
    return f"--with-cuda-headers={Path(header.locate()).parent}"


def install(tree: Path) -> Path:
    """Builds `tree`, and gives the prefix, laid out for a wheel."""
    require("a build", "gcc libc6-dev make", "make", *([] if "CC" in os.environ else ["cc"]))
    build, staged = tree / "build", tree / "staged"
    build.mkdir()
    # Libtool adds no run path for /usr/lib. The command's own, relative one must come before LD_LIBRARY_PATH.
    options = ["--prefix=/usr", f"LDFLAGS={os.environ.get('LDFLAGS', '')} -Wl,--disable-new-dtags", cuda_option()]
    options += shlex.split(os.environ.get("WEFT_CONFIGURE_FLAGS", ""))
    run(build, "sh", "../configure", "--quiet", "--disable-dependency-tracking", *options)
    run(build, "make", f"-j{len(os.sched_getaffinity(0))}", "install-strip", f"DESTDIR={staged}")

    prefix = staged / "usr"
    shutil.rmtree(prefix / "share")
    for archive in list(prefix.rglob("*.la")):
        archive.unlink()
    # A wheel has no links. The library takes the name that programs load, and a script leads the linker to it.
    link, library = prefix / "lib/libweft.so", prefix / "lib/libweft.so.0"
    library.resolve().replace(library)
    link.unlink()
    link.write_text(f"INPUT({library.name})\n")
    return prefix


class AutotoolsHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if sys.platform != "linux":
            sys.exit("weft-fem: Weft runs on Linux only")
        if version == "editable":
            sys.exit("weft-fem: there is no editable install. For what takes its place, see docs/install.md")
        self.scratch = tempfile.TemporaryDirectory(prefix="weft-")
        tree = Path(self.scratch.name)
        copy_sources(Path(self.root), tree)
        if self.target_name == "sdist":
            build_data["force_include"] |= {str(tree / name): name for name in generated_files(tree)}
            return
        build_data["force_include"][str(install(tree))] = "weft/_prefix"
        run(tree, sys.executable, "python/declare.py", "include", "_declarations.py")
        build_data["force_include"][str(tree / "_declarations.py")] = "weft/_declarations.py"
        build_data["pure_python"] = False
        build_data["tag"] = "py3-none-" + sysconfig.get_platform().replace("-", "_")

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()
