"""Follows an upload or a challenge to its end, through lost connections and restarts."""

import time
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from plyground_agents.transport.proving import ask_for_known_token
from plyground_agents.transport.wire import RefereeError
from plyground_app.events import notify
from plyground_app.reading.sources import SignIn
from plyground_common.errors import HostError, Unauthenticated
from plyground_common.wording import count
from plyground_server.records import UploadState
from plyground_server.results.teams import Challenge, Upload

if TYPE_CHECKING:
    from plyground_server.rpc.team_client import TeamClient

T = TypeVar("T")

_POLL_SECONDS = 0.5
_PATIENCE_MINUTES = 10  # For a referee that does not answer.
_STAGES = {
    UploadState.UNPACKING: "Unpacking it.",
    UploadState.BUILDING: "Building it.",
    UploadState.CHECKING: "Checking it from each seat.",
}


def wait_for_verdict(sign_in: SignIn, upload: Upload) -> Upload:
    last_stage = ""

    def watch(referee: "TeamClient") -> Upload | None:
        nonlocal last_stage
        for now in referee.watch_upload(upload.id):
            if now.state.is_final:
                return now
            stage = _describe_stage(now)
            if stage and stage != last_stage:
                notify(stage)
            last_stage = stage
        return None

    return _until_answered(sign_in, watch)


def wait_for_challenge(sign_in: SignIn, challenge: Challenge) -> Challenge:
    def look(referee: "TeamClient") -> Challenge | None:
        now = referee.challenge(challenge.id)
        return now if now.is_over else None

    return _until_answered(sign_in, look)


def _describe_stage(upload: Upload) -> str:
    if upload.state is UploadState.QUEUED and upload.ahead:
        return f"Waiting behind {count(upload.ahead, 'upload')}."
    return _STAGES.get(upload.state, "")


def _until_answered(sign_in: SignIn, ask: Callable[["TeamClient"], T | None]) -> T:
    """Call `ask`, each time on a new connection, until it returns something."""
    lost_at = None
    while True:
        try:
            _check_same_referee(sign_in)
            with sign_in.open() as referee:
                referee.caller()
                lost_at = None
                answer = ask(referee)
            if answer:
                return answer
        except RefereeError as error:
            if error.refused and error.status != "RESOURCE_EXHAUSTED":
                raise
            if lost_at is None:
                lost_at = time.monotonic()
                notify(f"{error} Trying again: nothing is lost.")
            if time.monotonic() - lost_at > 60 * _PATIENCE_MINUTES:
                raise HostError(
                    f"{error} Stopped waiting after {_PATIENCE_MINUTES} minutes. The referee goes "
                    "on when it is back, and `plyground my agent` then shows the outcome."
                ) from None
        time.sleep(_POLL_SECONDS)


def _check_same_referee(sign_in: SignIn) -> None:
    """On loopback, another program may have taken the port, and must not be sent the token."""
    address, team = sign_in.address, sign_in.person.team
    if address.is_local and not ask_for_known_token(address, team, [sign_in.token]):
        raise Unauthenticated(
            f"The referee at {address.server} no longer knows your token in {team!r}: it has "
            "another database, or the admin has changed your token or your team."
        )
