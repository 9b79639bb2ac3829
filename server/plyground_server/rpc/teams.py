"""TeamService: people, their teams, and the admin's overview. `uploads.py` has the other calls."""

import asyncio
import secrets
from dataclasses import replace

from plyground.proofs import hash_token
from plyground.v1 import teams_pb2 as pb
from plyground_common.options import require_range
from plyground_common.times import parse_time
from plyground_server import limits
from plyground_server.identity import checked_name, normalized_name
from plyground_server.queries import team_matches, teams
from plyground_server.results.teams import Team
from plyground_server.rpc.access import Context, bearer_token, refusals
from plyground_server.rpc.team_messages import as_fields
from plyground_server.rpc.uploads import UploadCalls
from plyground_server.store import people
from plyground_server.teams import members
from plyground_server.teams.hosting import NO_UPLOADS
from plyground_server.teams.ladder import CLOSED


class TeamService(UploadCalls):
    async def GetCaller(
        self, request: pb.GetCallerRequest, context: Context
    ) -> pb.GetCallerResponse:
        async with refusals(context):
            return pb.GetCallerResponse(person=as_fields(await self.caller(context)))

    async def GetTeam(self, request: pb.GetTeamRequest, context: Context) -> pb.GetTeamResponse:
        async with refusals(context):
            name = await self.team_meant(context, request.team)
            return pb.GetTeamResponse(team=as_fields(await self._read_team(context, name)))

    async def ListLosses(
        self, request: pb.ListLossesRequest, context: Context
    ) -> pb.ListLossesResponse:
        async with refusals(context):
            name = await self.team_meant(context, request.team)
        losses = await self.answer(
            context, team_matches.read_losses, name, request.before_id, self._settings.time_zone
        )
        return pb.ListLossesResponse(**as_fields(losses))

    async def CreateChallenge(
        self, request: pb.CreateChallengeRequest, context: Context
    ) -> pb.CreateChallengeResponse:
        async with refusals(context):
            name, ladder = await self.team_meant(context), await self._teams.require_ladder()
            creating = self._teams.challenges.create(ladder.id, name, request.opponents)
            id = await asyncio.shield(creating)
        answer = await self.GetChallenge(pb.GetChallengeRequest(id=id), context)
        return pb.CreateChallengeResponse(challenge=answer.challenge)

    async def GetChallenge(
        self, request: pb.GetChallengeRequest, context: Context
    ) -> pb.GetChallengeResponse:
        async with refusals(context):
            only_of = await self.own_team(context)
        challenge = await self.answer(
            context, team_matches.read_challenge, request.id, only_of, self._settings.time_zone
        )
        return pb.GetChallengeResponse(challenge=as_fields(challenge))

    async def CreateInvitation(
        self, request: pb.CreateInvitationRequest, context: Context
    ) -> pb.CreateInvitationResponse:
        async with refusals(context):
            await self.team_meant(context)
            owner, invitation = await self.caller(context), secrets.token_hex(16)
            assert owner
            await self._store.write(
                people.invite, owner.id, hash_token(invitation), self._settings.team_size
            )
            return pb.CreateInvitationResponse(invitation=invitation)

    async def AcceptInvitation(
        self, request: pb.AcceptInvitationRequest, context: Context
    ) -> pb.AcceptInvitationResponse:
        async with refusals(context):
            self._access.check_remote_agents()
            token = bearer_token(context, "the person's token")
            self._access.check_new_token(token)
            name = request.name and checked_name(request.name, "A person's name")
            invitation_hash = hash_token(request.invitation.strip())
            # A stranger's call must cost no write.
            await self._store.read_for_client(people.inviting_team, invitation_hash)
            await self._teams.check_not_closed()
            person = await self._store.write(
                members.accept_invitation, invitation_hash, hash_token(token), name, self._settings
            )
            return pb.AcceptInvitationResponse(person=as_fields(person))

    async def RemoveMember(
        self, request: pb.RemoveMemberRequest, context: Context
    ) -> pb.RemoveMemberResponse:
        async with refusals(context):
            caller = await self.caller(context)
            if caller:
                await self._teams.check_not_closed()
            team = await self._store.write(
                members.remove, request.person_id, caller, self._settings
            )
            self._referee.sessions.drop_streams(team)
            return pb.RemoveMemberResponse()

    async def GetCourse(
        self, request: pb.GetCourseRequest, context: Context
    ) -> pb.GetCourseResponse:
        async with refusals(context):
            self._access.check_admin(context)
        ladder_id, secret = await self._teams.ladder_id(), self._access.admin_token
        course = await self.answer(context, teams.read_course, ladder_id, self._settings, secret)
        return pb.GetCourseResponse(**as_fields(course))

    async def UpdateTeam(
        self, request: pb.UpdateTeamRequest, context: Context
    ) -> pb.UpdateTeamResponse:
        async with refusals(context):
            self._access.check_admin(context)
            name = normalized_name(request.team)
            is_withdrawn = request.is_withdrawn if request.HasField("is_withdrawn") else None
            await asyncio.shield(self._teams.update(name, _overrides(request), is_withdrawn))
            return pb.UpdateTeamResponse(team=as_fields(await self._read_team(context, name)))

    async def ReplaceToken(
        self, request: pb.ReplaceTokenRequest, context: Context
    ) -> pb.ReplaceTokenResponse:
        async with refusals(context):
            self._access.check_admin(context)
            secret = self._access.admin_token
            person = await self._store.write(members.replace_token, request.person_id, secret)
            self._referee.sessions.drop_streams(person.team)
            return pb.ReplaceTokenResponse(person=as_fields(person))

    async def _read_team(self, context: Context, name: str) -> Team:
        ladder = await self._teams.ladder()
        ladder_id = ladder.id if ladder else 0
        team = await self.answer(context, teams.read_team, name, ladder_id, self._settings)
        if ladder and ladder.is_open:
            return team
        if ladder:
            return replace(team, upload_refusal=CLOSED, is_locked=True)
        return replace(team, upload_refusal=NO_UPLOADS)


def _overrides(request: pb.UpdateTeamRequest) -> members.Overrides:
    overrides = members.Overrides()
    if request.HasField("deadline"):
        limits.check_length("A deadline", request.deadline)
        overrides["deadline"] = parse_time(request.deadline) if request.deadline.strip() else None
    if request.HasField("uploads_per_day"):
        overrides["uploads_per_day"] = request.uploads_per_day or None
    if request.HasField("team_disk"):
        require_range("team_disk", request.team_disk, 0, limits.TEAM_DISK_BYTES)
        overrides["team_disk"] = request.team_disk or None
    return overrides
