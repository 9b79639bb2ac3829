"""Does once, in the fork server, the work with which most commands begin."""

import gc
import importlib

import sqlalchemy.orm

_MODULES = [
    "alembic.command",
    "alembic.config",
    "chardet",
    "filelock",
    "plyground_app.checking.agents",
    "plyground_app.serving.server",
    "plyground_cli.playing",
    "plyground_server.ratings.elo",
    "rich.console",
    "rich.table",
    "sqlalchemy.dialects.sqlite",
    "support.forks",
]

for name in _MODULES:
    importlib.import_module(name)
importlib.import_module("plyground_cli.app").make_app()  # This imports every command.
sqlalchemy.orm.configure_mappers()
gc.freeze()  # A collection in a fork would copy every page that it shares with the server.
