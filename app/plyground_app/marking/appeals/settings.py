"""The settings that say what an appeal decides."""

import re

from plyground_common.errors import SpecError
from plyground_common.settings import Settings, setting
from plyground_common.wording import brief, listed
from plyground_server.limits import LARGEST_ID

_LONGEST_REASON = 1000
_AMOUNT = re.compile(r"(?P<number>\d{1,10}(\.\d+)?|\.\d+) ?(?P<percent>%?)", re.ASCII)


class AppealSettings(Settings):
    title = "The appeal"

    reason: str = setting("", "Why. Each action needs one, and the student sees it.", "TEXT")
    re_mark: bool = setting(False, "Play all of the student's matches again.")
    code: str | None = setting(None, "Re-mark from this corrected file, folder or zip.", "PATH")
    entry: str | None = setting(
        None, "The corrected code's main file.", "PATH", shown_default="as in the class"
    )
    void: list[str] = setting([], "Make matches void, and play them again.", "MATCH…")
    mark: str | None = setting(None, "Set the mark, such as 65 or 65%.", "POINTS")
    late_penalty: str | None = setting(
        None, "Take off points, such as 5; or a part of the student's mark, such as 10%.", "POINTS"
    )
    withdraw: int | None = setting(None, "Undo an earlier appeal.", "APPEAL", ge=1, le=LARGEST_ID)
    tournament: int | None = setting(
        None, "Which one.", "ID", shown_default="the class run last", ge=1, le=LARGEST_ID
    )

    def check(self) -> None:
        super().check()
        if len(self.actions) > 1:
            raise SpecError(f"An appeal does one thing, so give {listed(self.actions)} in turn.")
        if self.actions and not self.reason.strip():
            raise SpecError('An appeal needs a reason, as in --reason "Extension granted".')
        if self.reason and not self.actions:
            raise SpecError(
                "Say what to do: --re-mark, --code, --void, --mark, --late-penalty or --withdraw."
            )
        if len(self.reason) > _LONGEST_REASON:
            raise SpecError(f"A reason may have up to {_LONGEST_REASON:,} characters.")
        if self.code == "":
            raise SpecError("The path after --code is empty. Name a file, a folder or a zip.")
        if self.entry and not self.code:
            raise SpecError("--entry names the main file of corrected code. Add --code.")
        for id in self.void:
            if not re.fullmatch(r"\d{1,10}", id, re.ASCII) or int(id) > LARGEST_ID:
                raise SpecError(f"--void takes the numbers of matches, not {brief(id)!r}.")

    @property
    def actions(self) -> list[str]:
        """The options that were given, among those that make an appeal."""
        options = {
            "--re-mark": self.re_mark or self.code is not None,
            "--void": bool(self.void),
            "--mark": self.mark is not None,
            "--late-penalty": self.late_penalty is not None,
            "--withdraw": self.withdraw is not None,
        }
        return [option for option, is_given in options.items() if is_given]


def read_amount(text: str, option: str, full_marks: float) -> tuple[float, bool]:
    """Read "5" or "10%". Return the number, and whether it is a percentage."""
    amount = _AMOUNT.fullmatch(text.strip())
    if not amount or float(amount["number"]) > (100 if amount["percent"] else full_marks):
        raise SpecError(
            f"{option} takes points from 0 to {full_marks:g}, such as {full_marks / 40:g}, or a "
            f"percentage up to 100%. It cannot take {brief(text)!r}."
        )
    return float(amount["number"]), bool(amount["percent"])
