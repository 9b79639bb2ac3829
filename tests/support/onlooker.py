"""Asks a server everything that someone without the admin's token can."""

import urllib.request

import grpc
from google.protobuf import descriptor_pool
from google.protobuf.message_factory import GetMessageClass
from grpc_health.v1 import health_pb2  # noqa: F401  It adds its service to the pool.
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)

from plyground_agents.transport.wire import bearer
from plyground_web import api, explore_page, guides, page_api, pages
from support.browser import fetch


def grpc_answers(channel, token=None):
    """The first answer to each call of each service that the server lists, by the call's path.

    A request's `id` is 1, which is that of the first tournament and of its first match.
    """
    answers = {}
    for name in ProtoReflectionDescriptorDatabase(channel).get_services():
        for method in descriptor_pool.Default().FindServiceByName(name).methods:
            path = f"/{name}/{method.name}"
            answers[path] = _call(channel, path, method, bearer(token) if token else ())
    return answers


def _call(channel, path, method, metadata):
    fields = {"id": 1} if "id" in method.input_type.fields_by_name else {}
    request = GetMessageClass(method.input_type)(**fields).SerializeToString()
    parse = GetMessageClass(method.output_type).FromString
    # On the wire, every kind of call is a stream in both directions.
    call = channel.stream_stream(path, response_deserializer=parse)(
        iter([request]), metadata=metadata, timeout=60
    )
    try:
        return str(next(call))
    except grpc.RpcError as error:
        return f"{error.code().name}: {error.details()}"
    finally:
        call.cancel()


def web_answers(site, query=""):
    """The answer of each route that takes a GET, by its path. Every id in a path is 1."""
    answers = {}
    modules = (api, explore_page, guides, page_api, pages)
    for route in (route for module in modules for route in module.router.routes):
        if "GET" in route.methods:
            url = site + route.path.format(id=1, version_id=1, key=1)
            url += f"?version_id=1&{query}" if route.path.endswith("/history") else f"?{query}"
            answers[route.path] = _first_event(url) if "events" in route.path else fetch(url)[1]
    return answers


def _first_event(url):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(url, timeout=60) as stream:
        return b"".join(iter(stream.readline, b"\n")).decode()
