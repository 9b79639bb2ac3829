"""Marks one submission, as a class of one student."""

import asyncio
import shutil
import tempfile
from pathlib import Path

from plyground_app.autograding.course import Course
from plyground_app.autograding.results import Results, not_marked, refused
from plyground_app.hosting.settings import HostSettings
from plyground_app.marking.platforms.gradescope import gradescope_results
from plyground_app.tournaments.forecast import in_words
from plyground_app.tournaments.plan import Plan, plan_of, students_of
from plyground_app.tournaments.playing import play
from plyground_common.errors import HostError
from plyground_games import load_game

_REPLAY_MINUTES = 0.1  # Replays of losses share the matches' time, and must not cost a mark.


class _Hosting(HostSettings):
    is_temporary = True


def mark(source: Path, submission: Path) -> Results:
    """Mark the files in `submission`, by the zip that is unpacked in `source`."""
    course = Course.read(source)
    with tempfile.TemporaryDirectory(prefix="plyground-") as scratch:
        export, feedback = Path(scratch, "export"), Path(scratch, "feedback")
        # As in Gradescope's own export, so that no name of the student's can pass for a class.
        shutil.copytree(submission, export / "submission_1", symlinks=True)
        # The container sees all of its host's cores, but has the time of one or less.
        settings = course.settings(
            source,
            submissions=[export],
            feedback=feedback,
            concurrency=1,
            replay_minutes=_REPLAY_MINUTES,
        )
        with students_of(settings) as students:
            (student,) = students
            if not student.agent:
                return refused(" ".join([student.submission.problem, *student.submission.notes]))
            if reason := student.agent.refusal(load_game(str(settings.game))):
                return refused(f"The agent cannot play this game: {reason}.")
            plan = plan_of(settings, students)
            return _play(plan, course.seconds, Path(scratch, "plyground.db"), feedback)


def _play(plan: Plan, seconds: float, db: Path, feedback: Path) -> Results:
    try:
        played = asyncio.run(asyncio.wait_for(play(plan, _Hosting.of(db=db)), seconds))
    except TimeoutError:
        check = " and the check of your search" if plan.checking.search else ""
        return not_marked(
            f"Your {plan.matches:,} matches{check} did not end within {in_words(seconds)}, which "
            "is all the time that the autograder has. A faster agent would get a mark here."
        )
    assert played.sheet
    (earned,) = played.sheet.marks
    if earned.status == "unfinished":
        raise HostError(played.failure)
    (file,) = feedback.glob("*.txt")
    # The id on the first line, and the pseudonym, mean nothing outside this container.
    _, *lines = file.read_text(encoding="utf-8").splitlines(keepends=True)
    text = "".join(line for line in lines if f"yours is {earned.pseudonym}" not in line)
    if earned.total is None:
        results = not_marked("Your search could not be watched, so your instructor must judge it.")
        return results | {"output": f"{results['output']}\n\n{text}"}
    return gradescope_results(played.sheet, earned, text)
