"""Asks the referee about matches in play: seldom, however many people are watching."""

import asyncio
from typing import Any

import grpc

from plyground.v1 import results_pb2 as pb
from plyground.v1.results_pb2_grpc import ResultsServiceStub
from plyground_web import limits

_CALL_SECONDS = 5


class Spectator:
    def __init__(self, address: str) -> None:
        channel = grpc.aio.insecure_channel(address, [("grpc.enable_http_proxy", 0)])
        self._referee = ResultsServiceStub(channel)
        self._turn = asyncio.Lock()

    async def live_matches(self) -> list[pb.LiveMatch]:
        answer = await self._ask(self._referee.ListLiveMatches, pb.ListLiveMatchesRequest())
        return list(answer.matches) if answer else []

    async def live_match(self, id: int) -> pb.LiveMatch | None:
        answer = await self._ask(self._referee.GetLiveMatch, pb.GetLiveMatchRequest(id=id))
        return answer.match if answer else None

    async def _ask(self, call: Any, request: object) -> Any:
        """None if the match is not in play, as none is once the referee has stopped."""
        async with self._turn:
            await asyncio.sleep(limits.SECONDS_BETWEEN_REFEREE_CALLS)
            try:
                return await call(request, timeout=_CALL_SECONDS)
            except grpc.RpcError:
                return None
