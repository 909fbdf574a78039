"""The wheel's `opserve` command. It lies outside the package so as not to wait for NumPy."""

import os
import signal
import sys
from importlib.machinery import ExtensionFileLoader
from importlib.util import module_from_spec, spec_from_loader


def main() -> None:
    path = os.path.join(os.path.dirname(__file__), "opserve", "_engine.abi3.so")
    spec = spec_from_loader("_engine", ExtensionFileLoader("_engine", path))
    assert spec
    # Python has changed these two, and the program expects what the shell gave it.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    module_from_spec(spec).become_command((b"opserve", *map(os.fsencode, sys.argv[1:])))


if __name__ == "__main__":
    main()
