"""Makes the grade sheet and the feedback, for `report` and at the end of a class's run."""

from dataclasses import dataclass, field
from pathlib import Path

from sqlalchemy.orm import Session

from plyground_app.events import notify, warn
from plyground_app.marking.feedback import write_feedback
from plyground_app.marking.settings import MarkSettings
from plyground_app.marking.sheet import Sheet, make_sheet
from plyground_app.saving import writing
from plyground_cli.views.marks import write_csv
from plyground_common.wording import brief, count
from plyground_games import SpecError
from plyground_server.queries.marks import Gauntlet
from plyground_server.store import tournaments


@dataclass(frozen=True)
class Marking:
    weights: object = field(default_factory=list)  # As `read_weights` takes them.
    roster: Path | None = None
    feedback: Path = Path("feedback")
    output: Path | None = None

    @staticmethod
    def of(settings: MarkSettings) -> "Marking":
        feedback = settings.path("feedback") or Marking.feedback
        return Marking(settings.weights, settings.path("roster"), feedback, settings.path("output"))

    def check_paths(self) -> None:
        if self.feedback.exists() and not self.feedback.is_dir():
            raise SpecError(f"{self.feedback} is a file. Name a folder for --feedback.")
        if self.output:
            _check_output(self.output)
            if self.roster and self.output.resolve() == self.roster.resolve():
                raise SpecError(f"{self.output} is the roster. Name another file to write.")


def _check_output(path: Path) -> None:
    if path.suffix.lower() != ".csv":
        raise SpecError(f"The grade sheet is CSV, so end its name with .csv, unlike {path}.")
    if not path.parent.is_dir():
        raise SpecError(f"There is no folder {path.parent} to keep {path.name} in.")


def report(session: Session, tournament_id: int, marking: Marking, number: int = 0) -> Sheet:
    """Sheet number 0 stands for the latest."""
    marking.check_paths()
    gauntlet = Gauntlet(session, tournaments.find(session, tournament_id), number)
    sheet = make_sheet(gauntlet, marking.weights, marking.roster)
    if marking.output:
        with writing(marking.output, is_private=True) as file:
            file.write("\ufeff")  # Without it, Excel misreads the accents in names.
            write_csv(sheet, file)
        notify(f"Wrote {marking.output}.")
    folder = marking.feedback
    if sheet.number < sheet.latest_number and folder == Marking.feedback:
        folder = Path(f"{folder}-sheet-{sheet.number}")  # Old marks must not pass for current ones.
    written = write_feedback(session, sheet, folder)
    notify(f"Wrote {count(len(sheet.marks), 'feedback file')} to {folder}.")
    if others := sorted(path.name for path in {*folder.glob("*.txt")} - written):
        names = brief(", ".join(others), 200)
        warn(f"{folder} also holds {names}, of nobody in this sheet.")
    if unfinished := sum(mark.total is None for mark in sheet.marks):
        warn(
            f"{count(unfinished, 'student has', 'students have')} matches to play, and no "
            f"total yet. Finish them with `plyground resume {sheet.tournament}`."
        )
    return sheet
