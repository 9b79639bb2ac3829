"""Sends the libraries' logs to standard error."""

import logging

from plyground_cli.output import say


class _Handler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(self.format(record))


def show_logs(*, everything: bool) -> None:
    """A long-lived command shows every event, with its time. Others show only warnings."""
    handler = _Handler()
    pattern = "%(asctime)s %(message)s" if everything else "Warning: %(message)s"
    handler.setFormatter(logging.Formatter(pattern, "%Y-%m-%d %H:%M:%S"))
    for package in ("plyground_agents", "plyground_server", "plyground_web", "plyground_cli"):
        logger = logging.getLogger(package)
        logger.handlers, logger.propagate = [handler], False
        logger.setLevel(logging.INFO if everything else logging.WARNING)
