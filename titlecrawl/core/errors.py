"""The exception that is shown to users without a traceback."""


class CannotAudit(Exception):
    """Stops a run. Its message is one line that names the cause and, if there is one, the remedy."""
