"""Makes a command's options from the settings that the command takes."""

import functools
import inspect
import math
import typing
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer
from typer.core import TyperCommand, TyperGroup, TyperOption

from plyground_common.settings import REQUIRED, Settings, types_of
from plyground_common.text_files import using_encoding

Given = dict[str, Any]

_NAMING_TEXT_FILES = {"game", "games", "files", "roster", "teams"}  # A game may be a tree's file.
_Encoding = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="Of text files that are not Unicode, like cp1250.",
        show_default="detected",
    ),
]


class Options(NamedTuple):
    """Annotates a parameter that takes the options that were given, not yet validated.

    A parameter whose type is a group of settings needs no annotation, and is validated.
    """

    group: type[Settings]
    without: Collection[str] = ()


class Command(TyperCommand):
    """Reads `--agent a b` as `--agent a --agent b`, so that `--agent *.py` works."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        arguments = [p for p in self.params if p.required and p.param_type_name == "argument"]
        missing = sum(math.inf if p.nargs < 0 else p.nargs for p in arguments)
        options = [p for p in self.params if isinstance(p, TyperOption)]
        takes_value = {flag for p in options if not p.is_flag for flag in p.opts}
        repeatable = {flag for p in self.params if p.multiple for flag in p.opts}
        words: list[str] = []
        for word in args:
            is_loose = not word.startswith("-") and not (words and words[-1] in takes_value)
            follows_value = len(words) >= 2 and words[-2] in repeatable
            if is_loose and missing:  # A required argument may come after an option's value.
                missing -= 1
            elif is_loose and follows_value and not word.endswith(".toml"):
                words.append(words[-2])
            words += word.split("=", 1) if word.partition("=")[0] in repeatable else [word]
        ctx.allow_extra_args = True  # So that the error can say more.
        extra = super().parse_args(ctx, words)
        if extra and not ctx.resilient_parsing:
            takes_agents = "--agent" in repeatable and not arguments
            hint = " Agents go after --agent." if takes_agents else ""
            ctx.fail(f"Got unexpected extra argument(s) ({' '.join(extra)}).{hint}")
        return []


class Root(TyperGroup):
    """Keeps the help from showing `<bool>` after a flag, as if the flag took a value."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _hide_types_of_flags(self, ctx)
        return super().parse_args(ctx, args)


def _hide_types_of_flags(command: Any, ctx: Any) -> None:
    for parameter in command.get_params(ctx):
        if isinstance(parameter, TyperOption) and parameter.is_flag:
            parameter.metavar = ""
    if isinstance(command, TyperGroup):
        for subcommand in command.commands.values():
            _hide_types_of_flags(subcommand, ctx)


def with_options(command: Callable[..., None]) -> Callable[..., None]:
    """Wrap a command, so that Typer sees an option for each of the command's settings."""
    own = inspect.signature(command).parameters
    groups = {name: found for name in own if (found := _options_in(own[name].annotation))}
    options = {name: _options_for(group) for name, group in groups.items()}
    parameters = [each for name in own for each in options.get(name, [own[name]])]
    if _NAMING_TEXT_FILES & {parameter.name for parameter in parameters}:
        parameters.append(_parameter("encoding", _Encoding, None))

    @functools.wraps(command)
    def call(encoding: str | None = None, **values: Any) -> None:
        arguments = {name: values[name] for name in own if name not in groups}
        for name, group in groups.items():
            given = {o.name: values[o.name] for o in options[name] if values[o.name] is not None}
            is_validated = own[name].annotation is group.group
            arguments[name] = group.group.of(**given) if is_validated else given
        with using_encoding(encoding):
            command(**arguments)

    keywords = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in parameters]
    call.__signature__ = inspect.Signature(keywords)  # type: ignore[attr-defined]
    call.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return call


def _options_in(annotation: Any) -> Options | None:
    if inspect.isclass(annotation) and issubclass(annotation, Settings):
        return Options(annotation)
    return next((note for note in typing.get_args(annotation) if isinstance(note, Options)), None)


def _options_for(options: Options) -> list[inspect.Parameter]:
    """The options are in the order of the group's classes, each under its class's title."""
    declared = options.group.declarations()
    titles: dict[str, str | None] = {}
    for cls in options.group.__mro__:
        for name in inspect.get_annotations(cls):
            if name in declared and name not in options.without:
                titles.setdefault(name, vars(cls).get("title"))
    return [_option(options.group, name, title) for name, title in titles.items()]


def _option(group: type[Settings], name: str, title: str | None) -> inspect.Parameter:
    """The option's default is None, so that a value that was given can be told from the default."""
    declared, kind = group.declarations()[name], types_of(group, name)[0]
    is_required = declared.default is REQUIRED
    if typing.get_origin(kind) is list:
        kind = list[str]
    elif declared.parse or kind not in (bool, int, float, Path):
        kind = str
    shown = declared.shown_default or (None if is_required else declared.default)
    option = typer.Option(
        *declared.flags or [f"--{name.replace('_', '-')}"],
        help=declared.help,
        metavar=declared.metavar,
        envvar=declared.variable,
        show_default=str(shown) if shown else False,
        rich_help_panel=None if declared.is_basic else title,
    )
    default = inspect.Parameter.empty if is_required else None
    return _parameter(name, Annotated[kind | None, option], default)


def _parameter(name: str, annotation: Any, default: Any) -> inspect.Parameter:
    keyword = inspect.Parameter.KEYWORD_ONLY
    return inspect.Parameter(name, keyword, default=default, annotation=annotation)
