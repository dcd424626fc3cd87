"""Run the command line as ``python -m xglkit``."""

import sys

from xglkit.cli import main

if __name__ == "__main__":
    sys.exit(main())
