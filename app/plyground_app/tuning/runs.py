"""Runs `tune`: checks the request, searches, compares the result, and draws the plot."""

import itertools
import shutil
from dataclasses import replace
from pathlib import Path

from plyground_app.events import notify
from plyground_app.hosting.confinement import check_sandbox, confinement_for_agents, trust_for
from plyground_app.hosting.entrants import prepare, store_versions
from plyground_app.hosting.referees import scratch_host, warn_of_overload
from plyground_app.learning.work_folders import work_folder_for, working_in
from plyground_app.saving import save
from plyground_app.tournaments.comparisons import ComparisonResult
from plyground_app.tournaments.plan import Plan, plan_of
from plyground_app.tournaments.playing import as_option
from plyground_app.tuning.contests import Contests
from plyground_app.tuning.final_comparison import compare
from plyground_app.tuning.openings import split_plan, with_varied_openings
from plyground_app.tuning.plots import plot
from plyground_app.tuning.results import Tuned, result_of
from plyground_app.tuning.search import CHECKPOINT, Search
from plyground_app.tuning.settings import MatchSettings, TuningSettings
from plyground_app.tuning.subject import Subject
from plyground_common import shell
from plyground_common.errors import HostError, PlygroundError, Refusal
from plyground_common.options import join_items
from plyground_common.wording import brief
from plyground_games import load_game
from plyground_server.settings import Capacity


async def tune(agent: str, settings: TuningSettings, match_values: dict[str, object]) -> Tuned:
    """`match_values` are the `MatchSettings` that were given, apart from the agents and seed."""
    # The tuned agent does not exist yet, so the plan is checked with one that needs no code.
    field = {"agents": ["remote:the tuned agent"], "references": [agent]}
    compared = MatchSettings.of(**field, seed=settings.seed, **match_values)
    plan = with_varied_openings(plan_of(compared))
    check_sandbox(plan.isolation, plan.capacity, has_submissions=False)
    subject = Subject(agent, plan.references[0], settings.vary, bool(plan.isolation.sandbox))
    search_plan, comparison_plan = split_plan(plan, settings.seed)
    game, plot_file = load_game(plan.tournament.game), settings.plot or _new_plot_file()
    folder = work_folder_for(plot_file)
    if subject.would_include(folder):
        raise Refusal(f"{folder} would become part of the agent. Put --plot outside its folder.")
    with working_in(folder, _command(agent, settings, compared)) as work:
        search = Search(subject, settings, work, game.spec, game.traits.seats)
        try:
            await _search(search, subject, search_plan)
        except PlygroundError:
            if not (folder / CHECKPOINT).exists():
                shutil.rmtree(folder)  # It holds no work, and would refuse a corrected command.
            raise
        comparison = await _compare(search, subject, comparison_plan, folder)
        title = brief(f"Tuning {subject.spec.name} at {game.name}", 50)
        save(plot_file, plot(title, search.optimiser))
    return result_of(subject, search, comparison, game.spec, plot_file)


async def _search(search: Search, subject: Subject, plan: Plan) -> None:
    if search.is_spent:
        return
    warn_of_overload(plan.capacity)
    game = plan.tournament.game
    async with scratch_host(plan.capacity, trust_for(plan.isolation)) as host:
        await prepare(host, [subject.spec], game)
        confinement = await confinement_for_agents(host, plan.isolation, load_game(game))
        await store_versions(host, subject.extremes, confinement)  # A UCI engine checks them.
        contests = Contests(host, plan, confinement)
        if not search.steps:
            await _check_original(subject, contests)
        await search.run(contests)


async def _check_original(subject: Subject, contests: Contests) -> None:
    """Without an original that plays, the final comparison would mean nothing."""
    contest = await contests.play([(subject.spec.name, subject.spec)] * 2, range(1, 3))
    if contest.forfeits == contest.matches:
        raise HostError(
            "Tuning did not begin, since the agent cannot finish a match against itself. "
            f"{' '.join(contest.incidents)} If an option is the cause, start from another value."
        )


async def _compare(
    search: Search, subject: Subject, plan: Plan, folder: Path
) -> ComparisonResult | None:
    """Return None if the search ended where it began."""
    best = search.optimiser.best()
    if all(each.is_start(best[each.name]) for each in subject.ranges):
        return None
    notify(f"Comparing {join_items(best)} with the original, on fresh openings.")
    subject.check_unchanged()
    tuned, original = subject.named("tuned", best), subject.named("original", {})
    # A run that resumes with a larger budget has another result to compare.
    database = folder / f"comparison-{len(search.steps)}.db"
    return await compare(replace(plan, agents=[tuned], references=[original]), database)


def _new_plot_file() -> Path:
    """The plot of an unfinished run if there is one, and otherwise a name that is free."""
    numbered = (Path(f"tuning-{number}.svg") for number in itertools.count(2))
    files = itertools.chain([Path("tuning.svg")], numbered)
    return next(file for file in files if not file.exists() or work_folder_for(file).exists())


def _command(agent: str, settings: TuningSettings, compared: MatchSettings) -> str:
    """The command that takes the same steps. The budget and the load may differ on resuming."""
    options = {name: value for name, value in compared.values().items() if name in compared.given}
    options["plot"] = settings.plot and settings.plot.name
    if "memory" in options:
        options["memory"] = f"{compared.memory / 1024}KB"
    left_out = {"agents", "references", "env", *Capacity.declarations()}
    words = [as_option(k, v) for k, v in options.items() if v is not None and k not in left_out]
    words += [as_option("env", each) for each in compared.env]
    return " ".join([shell.join(["plyground", "tune", agent, "--vary", *settings.vary]), *words])
