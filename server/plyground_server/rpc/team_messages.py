"""Converts what teams see to the protocol's messages, and back. Both use the same field names."""

import dataclasses
import functools
from collections.abc import Callable
from datetime import datetime
from typing import Any, TypeVar

from google.protobuf.message import Message
from pydantic import TypeAdapter

from plyground.v1 import teams_pb2 as pb
from plyground_server.records import UploadState
from plyground_server.rpc.match_messages import values_of

T = TypeVar("T")

CHUNK_BYTES = 2**18  # Of an upload or a download.

_STATES = {pb.UploadState.Value(f"UPLOAD_STATE_{state.name}"): state for state in UploadState}
_adapter: Callable[[Any], TypeAdapter[Any]] = functools.cache(TypeAdapter)


def as_fields(value: Any) -> Any:
    """Turn a value into what a message's constructor takes: for a dataclass, a dictionary."""
    if dataclasses.is_dataclass(value):
        return {name: as_fields(each) for name, each in vars(value).items()}
    if isinstance(value, list):
        return list(map(as_fields, value))
    if isinstance(value, UploadState):
        return f"UPLOAD_STATE_{value.name}"
    return value.isoformat() if isinstance(value, datetime) else value


def from_message(kind: type[T], message: Message) -> T:
    value: T = _adapter(kind).validate_python(_plain_message(message))
    return value


def _plain_message(message: Message) -> dict[str, Any]:
    plain = values_of(message)
    for field in message.DESCRIPTOR.fields:
        value = plain[field.name]
        if field.is_repeated:
            plain[field.name] = [_plain_value(field, each) for each in value]
        elif value is not None:
            plain[field.name] = _plain_value(field, value)
    return plain


def _plain_value(field: Any, value: Any) -> Any:
    if field.message_type:
        return _plain_message(value)
    return _STATES[value] if field.enum_type else value
