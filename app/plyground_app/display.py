"""Shows events and logs on standard error. Only the command line and the Python API use this."""

import contextlib
import logging
import sys
import time
from datetime import timedelta

from plyground_app.events import Event, Notice, Progress, ProgressEnded, listening
from plyground_common.wording import printable, without_passwords

_LOGGING_PACKAGES = [f"plyground_{name}" for name in ("common", "agents", "server", "app", "web")]
_SECONDS_BETWEEN_LINES = 10


def say(text: str) -> None:
    print(printable(without_passwords(text)), file=sys.stderr, flush=True)


def showing_events(quiet_seconds: float = 0) -> contextlib.AbstractContextManager[None]:
    return listening(_Display(quiet_seconds).show)


class _Display:
    """Shows progress as a bar in a terminal, and elsewhere as a line every ten seconds."""

    def __init__(self, quiet_seconds: float) -> None:
        self._quiet_seconds = quiet_seconds  # A job that ends sooner gets no line.
        self._job: _Bar | _Lines | None = None

    def show(self, event: Event) -> None:
        match event:
            case Notice(text, is_warning):
                say(f"Warning: {text}" if is_warning else text)
            case Progress() if self._job:
                self._job.update(event)
            case Progress():
                self._job = _Bar(event) if sys.stderr.isatty() else _Lines(self._quiet_seconds)
                self._job.update(event)
            case ProgressEnded() if self._job:
                self._job.close()
                self._job = None


class _Bar:
    def __init__(self, start: Progress) -> None:
        from rich import progress
        from rich.console import Console

        title = progress.TextColumn("{task.description}", markup=False)
        columns: list[progress.ProgressColumn | str] = [progress.SpinnerColumn(), title]
        if start.total is not None:
            columns = [title, progress.BarColumn(), progress.MofNCompleteColumn(), f"{start.unit},"]
            columns += [progress.TimeRemainingColumn(), "left"]
        self._bar = progress.Progress(
            *columns,
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
            refresh_per_second=4,
        )
        self._task = self._bar.add_task(printable(start.title), total=start.total)
        self._bar.start()

    def update(self, now: Progress) -> None:
        title = printable(now.title)
        self._bar.update(self._task, description=title, completed=now.done, total=now.total)

    def close(self) -> None:
        self._bar.stop()


class _Lines:
    def __init__(self, quiet_seconds: float) -> None:
        self._began = time.monotonic()
        self._next_line = self._began + quiet_seconds

    def update(self, job: Progress) -> None:
        now = time.monotonic()
        if now < self._next_line or 0 < job.done == job.total:
            return
        self._next_line = now + _SECONDS_BETWEEN_LINES
        if job.total is None:
            say(job.title)
            return
        line = f"{job.title}: {job.done:,} of {job.total:,} {job.unit}"
        if job.done:
            seconds_left = (now - self._began) * (job.total / job.done - 1)
            line += f", about {timedelta(seconds=round(seconds_left))} left"
        say(f"{line}.")

    def close(self) -> None:
        pass


class _LogHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(self.format(record))


def show_logs(*, everything: bool) -> None:
    """Show every log record with its time, as a long-lived command should, or only warnings."""
    handler = _LogHandler()
    pattern = "%(asctime)s %(message)s" if everything else "Warning: %(message)s"
    handler.setFormatter(logging.Formatter(pattern, "%Y-%m-%d %H:%M:%S"))
    for package in _LOGGING_PACKAGES:
        logger = logging.getLogger(package)
        logger.handlers = [handler]
        logger.propagate = False
        logger.setLevel(logging.INFO if everything else logging.WARNING)
