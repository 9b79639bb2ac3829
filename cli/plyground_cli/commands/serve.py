import contextlib
from dataclasses import astuple
from pathlib import Path
from typing import Annotated

import typer

from plyground_cli.options import (
    DEFAULT_DB,
    CapacityOptions,
    Db,
    LimitOptions,
    NetworkOptions,
    Open,
    TournamentFile,
    TournamentOptions,
    WebOptions,
    option,
)
from plyground_cli.refereeing.options import SandboxOptions
from plyground_cli.stored_rules import TrustRules, trust_stored_rules


def serve(
    *,
    file: TournamentFile = None,
    tournament: TournamentOptions,
    open: Open = None,
    limits: LimitOptions,
    sandbox: SandboxOptions,
    capacity: CapacityOptions,
    network: NetworkOptions,
    web: WebOptions,
    read_only: Annotated[
        bool, typer.Option("--read-only", help="Start no referee: only show --db in a browser.")
    ] = False,
    admin_token_file: Annotated[
        Path | None,
        option(None, "FILE", "Made if missing.", show_default="admin-token, in the config folder"),
    ] = None,
    metrics_port: Annotated[
        int | None, option(None, "N", "Serve Prometheus metrics there.", min=0, max=65535)
    ] = None,
    db: Db = DEFAULT_DB,
    trust_rules: TrustRules = False,
) -> None:
    """Keep a referee running for agents to join, with pages for a browser.

    It listens on ports 50051 and 8080, finishes interrupted tournaments, and starts any you give.

    Example: plyground serve --game connect4 --agent alphabeta --open
    """
    from plyground_agents.tokens import admin_token_path, keep_secret
    from plyground_agents.wire import DEFAULT_PORT
    from plyground_cli.inputs.plan import (
        capacity_of,
        confinement_of,
        gather,
        plan_of,
        with_openness,
    )
    from plyground_cli.logs import show_logs
    from plyground_cli.refereeing import hosting, pages, serving, signals
    from plyground_server.errors import Refusal
    from plyground_server.identity import Pseudonyms
    from plyground_server.rpc.access import Access

    if trust_rules:
        trust_stored_rules(db)
    values = gather(file, tournament, limits, sandbox, capacity)
    described = [file, open, *astuple(tournament), *astuple(limits)]
    is_described = any(value is not None for value in described)
    config = pages.config_for(db, network, web) if web.web is not False else None
    if read_only:
        needs_referee = [network.port, metrics_port, admin_token_file]
        needs_referee += [*astuple(capacity), *astuple(sandbox)]
        if is_described or not config or any(value is not None for value in needs_referee):
            raise Refusal("--read-only only shows pages: leave out the options of a referee.")
        pages.show_results(config)
        return
    plan = plan_of(with_openness(values, open)) if is_described else None
    load, confinement = capacity_of(values), confinement_of(values)
    confinement.check_system(False, load)
    trust = confinement.trust() if plan else confinement.trust_for_stored_code()

    show_logs(everything=True)
    endpoint = hosting.endpoint_for(network, DEFAULT_PORT)
    admin_token = keep_secret(admin_token_file or admin_token_path())
    access = Access(
        takes_remote_agents=True,
        join_code=hosting.join_code_for(network),
        admin_token=admin_token,
        pseudonyms=Pseudonyms.chosen(web.pseudonyms),
        published_port=hosting.published_port(web),
    )
    if plan and plan.everyone:
        hosting.warn_of_overload(load)
    with contextlib.suppress(signals.Terminated):
        work = serving.serve(plan, db, endpoint, access, load, trust, metrics_port, config)
        signals.run_async(work)
