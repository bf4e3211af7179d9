"""Runs the `clhone` command that the package carries."""

import os
import sys

from ._tuning import COMMAND


def main() -> None:
    os.execv(COMMAND, ["clhone", *sys.argv[1:]])


if __name__ == "__main__":
    main()
