"""Declares each setting once. Options, TOML keys, Python keywords and help all derive from it."""

import dataclasses
import functools
import os
import re
import typing
from collections.abc import Callable, Mapping
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, ClassVar, NamedTuple, Self, TypeVar

from plyground_common.errors import SpecError, unknown
from plyground_common.text_files import read_toml
from plyground_common.wording import brief

Group = TypeVar("Group", bound="Settings")

REQUIRED: Any = dataclasses.MISSING


class Declaration(NamedTuple):
    default: Any
    help: str
    metavar: str | None = None
    flags: tuple[str, ...] = ()  # By default, the setting's name with dashes.
    shown_default: str | None = None  # For help, where the default value would not explain itself.
    variable: str | None = None  # An environment variable that the command line reads it from.
    parse: Callable[[str], Any] | None = None  # Reads a value that was given as text.
    is_basic: bool = False  # Help lists the basic settings first.
    bounds: Mapping[str, Any] = {}  # Keywords of `pydantic.Field`, such as ge and le.


def setting(default: Any, help: str, metavar: str | None = None, **details: Any) -> Any:
    """Declare a field of `Settings`. `details` are fields of `Declaration`, or bounds."""
    bounds = {key: details.pop(key) for key in details.keys() - Declaration._fields}
    return _field(Declaration(default, help, metavar, **details, bounds=bounds))


def same_as(group: type["Settings"], name: str, **changes: Any) -> Any:
    """Declare a field as another group does, but for some fields of its `Declaration`."""
    return _field(group.declarations()[name]._replace(**changes))


def _field(declaration: Declaration) -> Any:
    default, metadata = declaration.default, {"declaration": declaration}
    if isinstance(default, list):
        return dataclasses.field(default_factory=default.copy, metadata=metadata)
    return dataclasses.field(default=default, metadata=metadata)


@typing.dataclass_transform(kw_only_default=True, frozen_default=True)
@dataclasses.dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Settings:
    """A group of settings. A subclass is a frozen dataclass, and may combine several groups."""

    title: ClassVar[str | None] = None  # The heading in help of the fields that a class declares.
    # For each setting that was given, the folder from which its relative paths start.
    given: Mapping[str, Path] = dataclasses.field(default_factory=dict)

    def __init_subclass__(cls) -> None:
        # Generating the two methods below for every group would slow each command's start.
        dataclasses.dataclass(frozen=True, kw_only=True, eq=False, repr=False)(cls)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and other.values() == self.values()

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.changed()})"

    @classmethod
    @functools.cache
    def declarations(cls) -> dict[str, Declaration]:
        fields = dataclasses.fields(cls)
        return {field.name: field.metadata["declaration"] for field in fields if field.metadata}

    @classmethod
    def of(cls, **values: Any) -> Self:
        """Validate the values. One that is None takes its default."""
        return cls.from_file(None, **values)

    @classmethod
    def from_file(cls, file: Path | None, /, **values: Any) -> Self:
        """Validate a TOML file's values, overridden by those that are given here."""
        declared = cls.declarations()
        values = {name: value for name, value in values.items() if value is not None}
        valid = {name: _validated(cls, name, value) for name, value in values.items()}
        given = dict.fromkeys(values, Path())
        if file:
            for name, value in read_toml(file, declared).items():
                if name not in values:
                    valid[name] = _validated(cls, name, value, file)
                    given[name] = file.parent
        for name, declaration in declared.items():
            if declaration.default is REQUIRED and name not in given:
                raise SpecError(f"{name} is required.")
        settings = cls(**valid, given=given)
        settings.check()
        return settings

    def check(self) -> None:
        """Refuse values that do not go together. An override must call `super().check()`."""

    def values(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.declarations()}

    def changed(self) -> dict[str, Any]:
        """The values that differ from their defaults."""
        declared = self.declarations()
        return {name: v for name, v in self.values().items() if v != declared[name].default}

    def part(self, group: type[Group]) -> Group:
        """These settings as another group, with defaults for any that only that group has."""
        names = group.declarations().keys() & self.declarations().keys()
        given = {name: folder for name, folder in self.given.items() if name in names}
        return group(**{name: getattr(self, name) for name in names}, given=given)

    def folder_of(self, name: str) -> Path:
        """The folder from which a setting's relative paths start."""
        return self.given.get(name, Path())

    def path(self, name: str, text: str | None = None) -> Path | None:
        """The path that a setting names, or that `text`, one of its items, names."""
        text = text or getattr(self, name)
        # Unlike Path.expanduser, this leaves "~typo" alone.
        return self.folder_of(name) / os.path.expanduser(text) if text else None  # noqa: PTH111


def types_of(group: type[Settings], name: str) -> list[Any]:
    """The types that a setting may have, None aside."""
    annotation = group.__dataclass_fields__[name].type
    is_union = typing.get_origin(annotation) in (UnionType, typing.Union)
    choices = typing.get_args(annotation) if is_union else [annotation]
    return [choice for choice in choices if choice is not NoneType]


def _validated(group: type[Settings], name: str, value: Any, file: Path | None = None) -> Any:
    """Check one value, which came from `file`, or else from an option or a keyword."""
    import pydantic  # It is slow to import, and `--help` does without it.

    if name not in group.declarations():
        raise unknown("setting", name, group.declarations())
    declared, types = group.declarations()[name], types_of(group, name)
    if isinstance(value, os.PathLike) and Path not in types:
        value = os.fspath(value)
    if isinstance(value, list | tuple):
        value = [os.fspath(item) if isinstance(item, os.PathLike) else item for item in value]
    if file and types == [int] and isinstance(value, str) and re.fullmatch(r"\d{1,19}", value):
        value = int(value)
    elif declared.parse and isinstance(value, str):
        value = declared.parse(value)
    elif types == [str] and not isinstance(value, bool | list | dict):
        value = str(value)  # Such as seed = 7, which TOML reads as a number.

    # Lax validation would take true for the number 1, and 0 or "off" for false.
    is_strict = file is not None or isinstance(value, bool) or bool in types
    annotation = group.__dataclass_fields__[name].type
    bounded: Any = typing.Annotated[annotation, pydantic.Field(**declared.bounds)]
    validator = pydantic.TypeAdapter(bounded, config=pydantic.ConfigDict(allow_inf_nan=False))
    try:
        return validator.validate_python(value, strict=is_strict)
    except pydantic.ValidationError as error:
        problem = error.errors()[0]
        place = f"{file}: {name}" if file else name
        expected = problem["msg"].partition(" ")[2].partition(", unable to")[0]
        raise SpecError(f"{place} {expected}, not {brief(repr(problem['input']))}.") from None
