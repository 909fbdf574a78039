"""Builds the wheel for pip: scikit-build-core compiles it, and auditwheel copies into it the
libraries that a manylinux system may lack."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from scikit_build_core import build
from scikit_build_core.build import (
    build_sdist,
    get_requires_for_build_sdist,
    get_requires_for_build_wheel,
    prepare_metadata_for_build_wheel,
)

__all__ = [
    "build_sdist",
    "build_wheel",
    "get_requires_for_build_sdist",
    "get_requires_for_build_wheel",
    "prepare_metadata_for_build_wheel",
]


def needed_packages() -> str:
    lines = Path("deploy/packages.txt").read_text().splitlines()
    return "".join(line.split(":")[1] for line in lines if line.startswith(("build:", "wheel:")))


def build_wheel(
    wheel_directory: str,
    config_settings: dict[str, list[str] | str] | None = None,
    metadata_directory: str | None = None,
) -> str:
    # The tools of deploy/build, so that ccache serves both. scikit-build-core would choose others.
    os.environ.setdefault("CMAKE_GENERATOR", "Unix Makefiles")
    os.environ.setdefault("CC", "cc")
    os.environ.setdefault("CXX", "c++")
    os.environ.setdefault("CMAKE_BUILD_PARALLEL_LEVEL", str(len(os.sched_getaffinity(0))))
    with tempfile.TemporaryDirectory() as plain, tempfile.TemporaryDirectory() as repaired:
        try:
            name = build.build_wheel(plain, config_settings, metadata_directory)
        except (Exception, SystemExit):
            cure = f"apt-get install{needed_packages()}"
            print(f"If the build lacks a tool or a library, run as root: {cure}", file=sys.stderr)
            raise
        command = [sys.executable, "-m", "auditwheel", "repair", "--wheel-dir", repaired]
        subprocess.run([*command, Path(plain, name)], check=True)
        (wheel,) = Path(repaired).iterdir()
        shutil.move(wheel, Path(wheel_directory, wheel.name))
        return wheel.name
