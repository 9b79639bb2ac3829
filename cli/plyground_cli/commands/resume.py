from typing import Annotated

import typer

from plyground_cli.marking.options import MarkOptions
from plyground_cli.options import (
    DEFAULT_DB,
    LARGEST_ID,
    CapacityOptions,
    Db,
    NetworkOptions,
    Rows,
    WebOptions,
)
from plyground_cli.output import Format
from plyground_cli.refereeing.options import SandboxOptions
from plyground_cli.stored_rules import TrustRules, trust_stored_rules


def resume(
    *,
    id: Annotated[
        int | None,
        typer.Argument(help="Which tournament.", show_default="the latest", min=1, max=LARGEST_ID),
    ] = None,
    marks: MarkOptions,
    sandbox: SandboxOptions,
    capacity: CapacityOptions,
    network: NetworkOptions,
    web: WebOptions,
    db: Db = DEFAULT_DB,
    trust_rules: TrustRules = False,
    format: Rows = Format.TABLE,
) -> None:
    """Finish a tournament that was interrupted, from its stored code and seed."""
    from plyground_cli.inputs.plan import capacity_of, confinement_of, gather
    from plyground_cli.marking.reporting import Marking
    from plyground_cli.refereeing.playing import Venue, resume_tournament

    if trust_rules:
        trust_stored_rules(db)
    values = gather(None, marks, sandbox, capacity)
    venue = Venue(db, network, web, Marking.of(values))
    trust = confinement_of(values).trust_for_stored_code()
    resume_tournament(id or 0, venue, capacity_of(values), trust, format)
