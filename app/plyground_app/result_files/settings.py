"""The settings for rating files of results, and for exporting matches."""

from pathlib import Path
from typing import Literal, get_args

from plyground_app.reading.settings import RatingSettings, SourceSettings
from plyground_common.errors import SpecError
from plyground_common.settings import setting
from plyground_server.limits import LARGEST_ID

FileFormat = Literal["jsonl", "csv", "pgn"]


class RateSettings(RatingSettings):
    first_move_advantage: float | None = setting(
        None, "0 if the seats make no difference.", "ELO", shown_default="fitted"
    )


class ExportSettings(SourceSettings):
    output: Path | None = setting(None, "Such as matches.pgn.", "FILE", flags=("--output", "-o"))
    format: FileFormat | None = setting(
        None,
        "How to write.",
        "jsonl|csv|pgn",
        shown_default="the file's suffix, or jsonl",
        parse=str.lower,
    )
    site: Path | None = setting(None, "Write the web pages there instead, as static files.", "DIR")
    review: bool = setting(False, "Show blunders on the site. This takes seconds for each match.")
    pseudonyms: bool | None = setting(
        None,
        "Hide every name but the references', or hide none. `report` lists the pseudonyms.",
        flags=("--pseudonyms/--no-pseudonyms",),
        shown_default="on a site, students have pseudonyms",
    )
    tournament: int | None = setting(
        None, "Which one.", "ID", shown_default="the latest", ge=1, le=LARGEST_ID
    )
    game: str = setting("", "Every tournament of this game.", "GAME", flags=("--game", "-g"))
    all: bool = setting(False, "Every tournament.")

    @property
    def file_format(self) -> str:
        suffix = self.output.suffix.lower().removeprefix(".") if self.output else "jsonl"
        return self.format or suffix

    def check(self) -> None:
        super().check()
        if sum(map(bool, [self.tournament, self.game, self.all])) > 1:
            raise SpecError("Give only one of --tournament, --game and --all.")
        if self.site and (self.output or self.format or self.server):
            raise SpecError("--site reads a database: give it no --output, --format or --server.")
        if self.pseudonyms is not None and self.server:
            raise SpecError("A server chooses its own pseudonyms. To choose them here, give --db.")
        if self.review and not self.site:
            raise SpecError("--review is for a site. Add --site DIR, or see `plyground review`.")
        if self.file_format not in get_args(FileFormat):
            raise SpecError("End the file's name with .jsonl, .csv or .pgn, or give --format.")
