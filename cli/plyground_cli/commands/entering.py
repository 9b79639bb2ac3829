"""The command that uploads an agent to a hosted ladder."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from plyground_app.display import say
from plyground_app.entering.settings import EntrantSettings, SubmitSettings
from plyground_cli.options import Plain, argument
from plyground_cli.output import PlainFormat, show_result
from plyground_server.records import UploadState


def submit(
    *,
    path: Annotated[Path, argument("FILE|FOLDER|ZIP", "Your agent.")],
    settings: SubmitSettings,
    format: Plain = PlainFormat.TABLE,
) -> None:
    """Upload an agent, which then plays on the server while you are away.

    It exits with 0 once the agent is entered, or with 1 and the reason why it failed.

    Example: plyground submit mine.py --name owls --server localhost:50051 --join-code CODE
    """
    from plyground_app.entering.following import wait_for_verdict
    from plyground_app.entering.packing import package_of
    from plyground_app.entering.signing_in import sign_in_or_register
    from plyground_app.entering.teams import send
    from plyground_cli.views.teams import describe_receipt, verdict_document

    package = package_of(path)
    member = sign_in_or_register(settings)
    upload = send(member, package)
    with going_on_after_ctrl_c("upload", settings):
        say(describe_receipt(package, upload))
        verdict = wait_for_verdict(member, upload)
    show_result(format, verdict_document(verdict), verdict)
    if verdict.state is UploadState.FAILED:
        say("Nothing was replaced. Mend it, and submit it again.")
        raise typer.Exit(1)
    say(f"It plays while you are away. To see how it does: plyground my agent {settings.options()}")


@contextlib.contextmanager
def going_on_after_ctrl_c(what: str, settings: EntrantSettings) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        from plyground_cli.signals import INTERRUPTED

        say(f"\nThe {what} goes on. To see how it ends: plyground my agent {settings.options()}")
        raise typer.Exit(INTERRUPTED) from None
