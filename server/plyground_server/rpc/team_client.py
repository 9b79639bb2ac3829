"""Calls a referee's TeamService. This imports no referee and no SQLAlchemy."""

from collections.abc import Iterator, Sequence
from typing import Any

from plyground.v1 import teams_pb2 as pb
from plyground_server.limits import UPLOAD_SECONDS
from plyground_server.results.teams import Challenge, Course, Losses, Person, Team, Upload
from plyground_server.rpc.client import RefereeClient
from plyground_server.rpc.team_messages import CHUNK_BYTES, from_message


class TeamClient(RefereeClient):
    """Acts as the person, or the admin, whose token it bears. Only the admin names a `team`."""

    def caller(self) -> Person | None:
        """None for the admin."""
        answer = self.ask(pb.GetCallerRequest())
        return from_message(Person, answer.person) if answer.HasField("person") else None

    def team(self, team: str = "") -> Team:
        return from_message(Team, self.ask(pb.GetTeamRequest(team=team)).team)

    def losses(self, team: str = "", before_id: int = 0) -> Losses:
        return from_message(Losses, self.ask(pb.ListLossesRequest(team=team, before_id=before_id)))

    def create_upload(self, file_name: str, content: bytes) -> Upload:
        def parts() -> Iterator[pb.CreateUploadRequest]:
            header = pb.UploadHeader(file_name=file_name, size=len(content))
            yield pb.CreateUploadRequest(header=header)
            for start in range(0, len(content), CHUNK_BYTES):
                yield pb.CreateUploadRequest(data=content[start : start + CHUNK_BYTES])

        answer = self._call("CreateUpload", parts(), UPLOAD_SECONDS)
        return from_message(Upload, answer.upload)

    def uploads(self, team: str = "") -> list[Upload]:
        answer = self.ask(pb.ListUploadsRequest(team=team))
        return [from_message(Upload, upload) for upload in answer.uploads]

    def watch_upload(self, id: int) -> Iterator[Upload]:
        """Yield the upload as it is now, and then as it changes. The last has its verdict."""
        for answer in self._call("WatchUpload", pb.WatchUploadRequest(id=id), None):
            yield from_message(Upload, answer.upload)

    def download(self, upload_id: int, *, as_built: bool = False) -> bytes:
        request = pb.DownloadUploadRequest(id=upload_id, as_built=as_built)
        return b"".join(part.data for part in self._call("DownloadUpload", request, UPLOAD_SECONDS))

    def use_upload(self, id: int) -> Upload:
        return from_message(Upload, self.ask(pb.UseUploadRequest(id=id)).upload)

    def create_challenge(self, opponents: Sequence[str]) -> Challenge:
        answer = self.ask(pb.CreateChallengeRequest(opponents=opponents))
        return from_message(Challenge, answer.challenge)

    def challenge(self, id: int) -> Challenge:
        return from_message(Challenge, self.ask(pb.GetChallengeRequest(id=id)).challenge)

    def create_invitation(self) -> str:
        return str(self.ask(pb.CreateInvitationRequest()).invitation)

    def accept_invitation(self, invitation: str, name: str = "") -> Person:
        answer = self.ask(pb.AcceptInvitationRequest(invitation=invitation, name=name))
        return from_message(Person, answer.person)

    def remove_member(self, person_id: int) -> None:
        self.ask(pb.RemoveMemberRequest(person_id=person_id))

    def course(self) -> Course:
        return from_message(Course, self.ask(pb.GetCourseRequest()))

    def update_team(self, team: str, **changes: Any) -> Team:
        """`changes` are fields of `UpdateTeamRequest`. One that is None changes nothing."""
        return from_message(Team, self.ask(pb.UpdateTeamRequest(team=team, **changes)).team)

    def replace_token(self, person_id: int) -> Person:
        return from_message(Person, self.ask(pb.ReplaceTokenRequest(person_id=person_id)).person)
