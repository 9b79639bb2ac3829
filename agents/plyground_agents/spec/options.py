"""Lists and sets the options of any kind of agent."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TypeVar, cast

from plyground_agents.adapters.uci_options import engine_options
from plyground_agents.spec.commands import with_command
from plyground_agents.spec.declared_options import declared_options
from plyground_agents.spec.kinds import AgentSpec, BuiltInSpec, CommandSpec, ImageSpec, PythonSpec
from plyground_agents.spec.names import name_with_options
from plyground_agents.spec.parsing import parse_agent
from plyground_agents.spec.placeholders import placeholders
from plyground_common.errors import SpecError
from plyground_common.options import (
    Option,
    Options,
    changed_options,
    join_items,
    options_of_fields,
    read_literal,
    split_items,
    type_for,
    written,
)
from plyground_common.wording import brief
from plyground_sandbox.environment import inherited

Spec = TypeVar("Spec", bound=AgentSpec)


def known_options(spec: AgentSpec, *, starts_engine: bool = False) -> dict[str, Option]:
    """Return each option that the agent is known to take, with its type and its present value.

    An agent with `**kwargs` may take others. A UCI engine's own options are known only with
    `starts_engine`, which runs the engine outside any sandbox.
    """
    match spec:
        case BuiltInSpec():
            known = options_of_fields(type(spec.agent)).known
            return {n: replace(each, value=getattr(spec.agent, n)) for n, each in known.items()}
        case PythonSpec():
            declared = _declared(spec)
            given = declared.read(spec.name, spec.options)
            return declared.known | {
                name: Option(type_for(declared.type_of(name), value), value)
                for name, value in given.items()
            }
        case CommandSpec(kind="uci"):
            from plyground_agents.adapters.uci import ask_for_options

            asked = ask_for_options(spec.words, spec.folder, inherited()) if starts_engine else None
            return engine_options(spec.options, asked or [])
        case CommandSpec() | ImageSpec():
            texts = split_items(spec.name, spec.options)
            values = dict.fromkeys(placeholders(spec.command))
            values |= {name: read_literal(text) for name, text in texts.items()}
            return {name: Option(type_for(object, each), each) for name, each in values.items()}
    return {}


def with_options(spec: Spec, options: Mapping[str, str]) -> Spec:
    """Return the agent with these options, beside or in place of those that it has.

    Raise `SpecError` for an option that is known not to fit. A name that the user chose is kept.
    """
    if not options:
        return spec
    for name, text in options.items():
        if not f"{name}{text}".isprintable():
            raise SpecError(f"An option must be printable, unlike {brief(f'{name}={text}')!r}.")
    changed: AgentSpec
    match spec:
        case BuiltInSpec():
            present = split_items(spec.kind, changed_options(spec.agent))
            changed = parse_agent(f"{spec.kind}:{join_items(present | dict(options))}")
        case PythonSpec():
            changed = _python_with(spec, spec.options | dict(options))
        case CommandSpec() | ImageSpec():
            changed = _program_with(spec, options)
        case _:
            raise SpecError(f"Options need an agent's code, and {spec.name} names none.")
    return cast(
        Spec, replace(changed, name=spec.name, was_named=True) if spec.was_named else changed
    )


def _declared(spec: PythonSpec) -> Options:
    return declared_options(spec.adapter.path if spec.adapter else spec.entry)


def _python_with(spec: PythonSpec, texts: Mapping[str, str]) -> PythonSpec:
    """Sort the options, and write numbers in one way, so that one setting is one version."""
    if spec.adapter and (ecosystem := spec.adapter.ecosystem):
        raise SpecError(
            f"An agent under adapter={ecosystem.name} takes no options. "
            f"Set {next(iter(texts))} in its code."
        )
    declared, stem = _declared(spec), spec.name.partition(":")[0]
    values = declared.read(f"{stem} adapter" if spec.adapter else stem, texts)
    options = {
        name: written(values[name]) if declared.type_of(name) in (bool, int, float) else text
        for name, text in sorted(texts.items())
    }
    return replace(spec, name=name_with_options(stem, options), options=options)


def _program_with(spec: CommandSpec | ImageSpec, options: Mapping[str, str]) -> AgentSpec:
    present = split_items(spec.name, spec.options)
    if isinstance(spec, CommandSpec) and spec.kind == "uci":
        spelt = {name.lower(): name for name in present}  # An engine ignores case.
        options = {spelt.get(name.lower(), name): text for name, text in options.items()}
    elif not placeholders(spec.command):
        name = next(iter(options))
        raise SpecError(
            f"{spec.name} has no options. To give it one, write {{{name}}} in its command where "
            "the value goes."
        )
    if any("," in text for text in options.values()):
        raise SpecError("The value of a program's option cannot hold a comma.")
    return with_command(spec, f"{spec.command},{join_items(present | dict(options))}")
