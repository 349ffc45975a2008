"""`python -m titlecrawl` is the `titlecrawl` command."""

import sys

from titlecrawl.cli import main

if __name__ == "__main__":
    sys.exit(main())
