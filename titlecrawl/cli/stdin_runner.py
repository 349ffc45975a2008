"""The entry point of the subprocess that `titlecrawl.scan()` starts. It reads JSON options from standard input."""

import json
import sys

from titlecrawl.cli import run_command
from titlecrawl.cli.arguments import ScrapyFlags
from titlecrawl.cli.crawl import run_spider

if __name__ == "__main__":
    sys.exit(run_command(lambda: run_spider(json.load(sys.stdin), ScrapyFlags())))
