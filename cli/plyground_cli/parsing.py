"""Adds what Typer lacks: options in groups, on many commands, or that take several words."""

import dataclasses
import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from plyground_games.text_files import choose_encoding

_NAMING_TEXT_FILES = {"game", "games", "files", "roster"}  # A game may be a tree's file.
_Encoding = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="Of text files that are not Unicode, like cp1250.",
        show_default="detected",
    ),
]


class Command(TyperCommand):
    """Reads `--agent a b` as `--agent a --agent b`, so that `--agent *.py` works."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        # There, a word that follows an option's value may be the argument.
        has_argument = any(p.required and p.param_type_name == "argument" for p in self.params)
        repeatable = {flag for p in self.params if p.multiple for flag in p.opts}
        words: list[str] = []
        for word in args:
            follows_value = len(words) >= 2 and words[-2] in repeatable and not has_argument
            if follows_value and not word.startswith("-") and not word.endswith(".toml"):
                words.append(words[-2])
            words += word.split("=", 1) if word.partition("=")[0] in repeatable else [word]
        ctx.allow_extra_args = True  # So that the error can say more.
        if (extra := super().parse_args(ctx, words)) and not ctx.resilient_parsing:
            hint = (
                " Agents go after --agent." if "--agent" in repeatable and not has_argument else ""
            )
            ctx.fail(f"Got unexpected extra argument(s) ({' '.join(extra)}).{hint}")
        return []


def spread_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Makes each field of a command's dataclass parameters an option of the command."""
    groups: dict[str, Any] = {}
    parameters: list[inspect.Parameter] = []
    for name, parameter in inspect.signature(command).parameters.items():
        if dataclasses.is_dataclass(parameter.annotation):
            group = groups[name] = parameter.annotation
            parameters += inspect.signature(group).parameters.values()  # type: ignore[arg-type]
        else:
            parameters.append(parameter)

    @functools.wraps(command)
    def spread(**values: Any) -> None:
        for name, group in groups.items():
            values[name] = group(**{f.name: values.pop(f.name) for f in dataclasses.fields(group)})
        command(**values)

    return _with_parameters(spread, parameters)


def offer_encoding(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the option --encoding to a command, if the command can be given a text file."""
    parameters = inspect.signature(command).parameters
    if not _NAMING_TEXT_FILES & parameters.keys():
        return command

    @functools.wraps(command)
    def with_encoding(encoding: str | None, **values: Any) -> None:
        choose_encoding(encoding)
        command(**values)

    kind = inspect.Parameter.KEYWORD_ONLY
    option = inspect.Parameter("encoding", kind, default=None, annotation=_Encoding)
    return _with_parameters(with_encoding, [*parameters.values(), option])


def _with_parameters(
    command: Callable[..., None], parameters: list[inspect.Parameter]
) -> Callable[..., None]:
    """Sets the signature from which Typer makes a command's options."""
    signature = inspect.Signature([p.replace(kind=p.KEYWORD_ONLY) for p in parameters])
    command.__signature__ = signature  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return command
