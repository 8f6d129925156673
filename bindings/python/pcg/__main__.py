"""The `pcg` command."""

import signal
import sys

from . import _native


def main() -> None:
    # Python's own handler would wait for the command to end.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # With -P, a folder named pcg in the working directory is not taken for this package.
    sys.exit(_native.command([sys.executable, "-P", "-m", "pcg"], sys.argv[1:]))


if __name__ == "__main__":
    main()
