from typing import Annotated

import typer

from plyground_app.reading.settings import DatabaseSettings
from plyground_app.reading.stored_rules import trust_stored_rules
from plyground_cli.options import LARGEST_ID, Plain, TrustRules, option
from plyground_cli.output import PlainFormat, show, show_json
from plyground_common.wording import count
from plyground_games import SpecError


def verify(
    *,
    tournament: Annotated[
        int | None, option("ID", "Only this one.", show_default="all", min=1, max=LARGEST_ID)
    ] = None,
    rebuild: Annotated[
        bool, typer.Option("--rebuild", help="If the matches are sound, rate them afresh.")
    ] = False,
    database: DatabaseSettings,
    trust_rules: TrustRules = False,
    format: Plain = PlainFormat.TABLE,
) -> None:
    """Replay every stored match through the rules, and refit the ratings."""
    from plyground_app.reading import verifying

    if rebuild and tournament:
        raise SpecError("--rebuild rates every tournament afresh, so leave out --tournament.")
    if trust_rules:
        trust_stored_rules(database.db)
    if rebuild and not any(problem.match for problem in verifying.verify(database.db, None)[2]):
        verifying.rebuild(database.db)
    matches, tournaments, problems = verifying.verify(database.db, tournament)
    if format is PlainFormat.JSON:
        found = [problem._asdict() for problem in problems]
        show_json(
            {"ok": not found, "tournaments": tournaments, "matches": matches, "problems": found}
        )
    else:
        for problem in problems:
            show(str(problem))
        checked = f"{count(matches, 'match', 'matches')} in {count(tournaments, 'tournament')}"
        verdict = count(len(problems), "disagreement") if problems else "all agree"
        show(f"Replayed {checked}, and refitted the ratings: {verdict}.")
    raise typer.Exit(bool(problems))
