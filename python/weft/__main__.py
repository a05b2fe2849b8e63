"""The weft command, which takes the place of this process."""

import os
import signal
import sys

from ._library import CORES, PREFIX, find_nvrtc


def main() -> None:
    find_nvrtc()
    # Python ignores these signals, and the command would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.sched_setaffinity(0, CORES)
    command = str(PREFIX / "bin" / "weft")
    os.execv(command, [command, *sys.argv[1:]])


if __name__ == "__main__":
    main()
