"""Prints styled lines to a terminal. Their text is never interpreted as markup or control sequences."""

import os
from collections.abc import Iterable
from typing import TextIO

from titlecrawl.core.text import sanitize_for_terminal

type Line = tuple[str, str]  # the text, and its rich style


def write_lines(lines: Iterable[Line], stream: TextIO | None) -> None:
    """Write `lines` to `stream`, each in its style. A closed pipe, as with `| head`, is ignored."""
    from rich.console import Console  # imported on first use, to keep startup fast
    from rich.style import Style

    if stream is None:  # it was closed before the program started
        return
    console = Console(file=stream)
    is_styled = console.color_system is not None and not console.no_color
    rendered_lines = (
        Style.parse(style).render(sanitize_for_terminal(text)) if is_styled else sanitize_for_terminal(text)
        for text, style in lines
    )
    output = "".join(f"{line}\n" for line in rendered_lines)
    try:
        stream.write(output.encode(console.encoding, "replace").decode(console.encoding))
    except OSError:
        _redirect_to_devnull(stream)
    flush_stream(stream)


def flush_stream(stream: TextIO | None) -> None:
    try:
        if stream is not None and not stream.closed:
            stream.flush()
    except OSError:
        _redirect_to_devnull(stream)


def _redirect_to_devnull(stream: TextIO | None) -> None:
    """Redirect `stream` to the null device. Otherwise Python's flush at exit fails, and sets exit status 120."""
    if stream is not None:
        null_descriptor = os.open(os.devnull, os.O_WRONLY)
        os.dup2(null_descriptor, stream.fileno())
        os.close(null_descriptor)
