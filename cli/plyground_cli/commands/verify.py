from typing import Annotated

import typer

from plyground_cli.options import DEFAULT_DB, LARGEST_ID, Db, Plain, option
from plyground_cli.output import PlainFormat, show, show_json
from plyground_cli.stored_rules import TrustRules, trust_stored_rules
from plyground_games import SpecError
from plyground_games.wording import count


def verify(
    tournament: Annotated[
        int | None, option(None, "ID", "Only this one.", show_default="all", min=1, max=LARGEST_ID)
    ] = None,
    rebuild: Annotated[
        bool, typer.Option("--rebuild", help="If the matches are sound, rate them afresh.")
    ] = False,
    db: Db = DEFAULT_DB,
    trust_rules: TrustRules = False,
    format: Plain = PlainFormat.TABLE,
) -> None:
    """Replay every stored match through the rules, and refit the ratings."""
    from plyground_cli import verifying

    if rebuild and tournament:
        raise SpecError("--rebuild rates every tournament afresh, so leave out --tournament.")
    if trust_rules:
        trust_stored_rules(db)
    if rebuild and not any(problem.match for problem in verifying.verify(db, None)[2]):
        verifying.rebuild(db)
    matches, tournaments, problems = verifying.verify(db, tournament)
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
