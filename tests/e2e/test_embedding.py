"""ops/ and api/ leave the process alone. tests/unit/embedded_*.c are programs that embed them."""

import re

from harness import ROOT, cli

PROCESS_WIDE = re.compile(
    r"\b(signal|sigaction|sigprocmask|setlocale|setenv|putenv|getenv|mallopt|malloc_trim|setrlimit"
    r"|chdir|umask|atexit|exit|srand|srandom|json_set_alloc_funcs|json_object_seed)\("
)


def files_with(pattern, *layers):
    sources = [path for layer in layers for path in (ROOT / layer).rglob("*.[ch]")]
    return {str(path.relative_to(ROOT)) for path in sources if re.search(pattern, path.read_text())}


def test_only_the_call_that_a_program_asks_for_changes_the_process():
    assert files_with(PROCESS_WIDE, "ops", "api") == {"api/codecs/json_memory.c"}
    assert files_with(r"json_install_allocator\(\)", "ops", "api") == {"api/context.c"}
    assert files_with(r"api_adopt_jansson\(\)", "ops", "api", "server") == {
        "server/main.c",
        "api/library/visit.c",
    }


def test_no_message_of_the_engine_names_a_flag():
    flag = r'"[^"\n]*(?<![\w-])--[a-z][^"\n]*"'
    assert files_with(flag, "server") and not files_with(flag, "ops")


def test_each_limit_that_an_error_names_has_its_flag():
    naming = r'(?:fail_limit|error_name_limit)\(\s*[^,]+,\s*"(\w+)"'
    sources = [p.read_text() for top in ("ops", "api", "server") for p in (ROOT / top).rglob("*.c")]
    limits = set(re.findall(naming, "".join(sources)))
    usage = cli("serve", "--help").stdout
    assert limits and [name for name in limits if f"--{name.replace('_', '-')} " not in usage] == []
