"""The installed C library, its examples, and the manual's program."""

import os
import re
import subprocess

import pytest
from harness import ROOT

EXAMPLES = ROOT / "examples"


def shell(command, folder, status=0, **variables):
    done = subprocess.run(
        ["bash", "-c", command],
        cwd=folder,
        env=os.environ | variables,
        capture_output=True,
        text=True,
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    shell(f"cmake --install build --prefix {folder}", ROOT)
    return folder


@pytest.fixture
def use(prefix, tmp_path):
    """Runs a command as a user of the installed library does."""
    paths = {"PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig", "LD_LIBRARY_PATH": f"{prefix}/lib"}
    return lambda command, status=0: shell(command, tmp_path, status, **paths)


def compile_c(source, *flags):
    strict = "-std=c99 -Wall -Wextra -Wpedantic -Werror"
    return f"cc {strict} {source} {' '.join(flags)} $(pkg-config --cflags --libs opserve) -lm"


def test_it_exports_just_what_the_header_declares(prefix, use):
    declared = re.findall(r"\b(opserve_\w+)\(", (prefix / "include/opserve.h").read_text())
    exported = use(f"nm -D --defined-only --format=just-symbols {prefix}/lib/libopserve.so")
    assert sorted(exported.split()) == sorted(declared)
    needed = use(f"readelf -d {prefix}/lib/libopserve.so")
    assert "[libopserve.so.0]" in needed and not re.search("jansson|microhttpd|stdc", needed)


def test_the_kernel_example_with_pkg_config(use):
    source = EXAMPLES / "c/test_kernel.c"
    assert use(f"{compile_c(source)} && ./a.out").startswith("Match")
    printed = use(f"{compile_c(source, '-DCUT_CORNERS')} && ./a.out", status=1)
    assert "truncation fits" in printed and "_rescaled = " in printed


def test_the_kernel_example_with_cmake(prefix, use):
    use(f"cmake -S {EXAMPLES}/c -B . -DCMAKE_PREFIX_PATH={prefix}")
    assert use("cmake --build . >&2 && ./test_kernel").startswith("Match")


@pytest.mark.parametrize("ties_up", [0, 1])
def test_the_bench_under_verilator(use, ties_up):
    libraries = '-CFLAGS "$(pkg-config --cflags opserve)" -LDFLAGS "$(pkg-config --libs opserve)"'
    sources = f"{EXAMPLES}/dpi/*.sv {EXAMPLES}/dpi/reference.c"
    use(f'verilator --binary --top bench "-GTIES_UP=1\'b{ties_up}" {sources} {libraries}')
    printed = use("ulimit -c 0; obj_dir/Vbench || echo stopped")
    assert printed.endswith("stopped\n") == bool(ties_up)
    assert re.match("Mismatch in .* fit" if ties_up else "Match", printed), printed


def test_the_manual_s_program_also_beside_a_suite_s_header(prefix, use, tmp_path):
    page = (ROOT / "docs/embedding.md").read_text()
    (tmp_path / "first.c").write_text(re.search(r"```c\n(.*?)```", page, re.S)[1])
    use(f"{prefix}/bin/opserve cases tflite.ADD --count 1 -o suite.h")
    printed = use(f"{compile_c('first.c', '-include suite.h', '-Wno-unused')} && ./a.out")
    assert printed == "1 -1 -2\n"


def test_a_program_keeps_its_jansson_locale_signals_and_threads(use):
    use("localedef -i de_DE -f ISO-8859-1 ./de_DE")
    use(compile_c(ROOT / "tests/packages/host.c", "-D_GNU_SOURCE", "-ljansson"))
    assert use("LOCPATH=. LC_ALL=de_DE ./a.out") == "-0,25 [-0.25]\n"
