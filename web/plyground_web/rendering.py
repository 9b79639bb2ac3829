"""Fills in the templates. Whatever they are given is escaped."""

from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import jinja2

from plyground_app.hosting.pages_config import Config
from plyground_common.wording import brief, count, megabytes
from plyground_web import scales
from plyground_web.guard import POLICY

STATIC = Path(__file__).with_name("static")

_USUAL = {"page": 1, "row": 1, "column": 1}


class Renderer:
    is_copy = False  # Whether the pages are files, with no server behind them.
    holds_reviews = False  # Whether a match's page comes with its review.

    def __init__(self, config: Config) -> None:
        self._templates = jinja2.Environment(
            loader=jinja2.PackageLoader("plyground_web"),
            autoescape=True,
            auto_reload=False,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        self._templates.filters.update(brief=brief, duration=_duration, megabytes=megabytes)
        self._templates.globals.update(
            link=self.link,
            count=count,
            scales=scales,
            policy=POLICY,
            is_copy=self.is_copy,
            has_referee=bool(config.referee),
        )

    def render(self, template: str, **context: Any) -> str:
        return self._templates.get_template(f"{template}.html").render(context)

    def link(self, *steps: object, **query: object) -> str:
        """One URL for one page, whatever the order of its query."""
        given = sorted((k, v) for k, v in query.items() if v and v != _USUAL.get(k))
        return "/" + "/".join(map(str, steps)) + (f"?{urlencode(given)}" if given else "")


def _duration(seconds: float) -> str:
    return f"{1000 * seconds:.3g} ms" if seconds < 0.9995 else f"{seconds:,.1f} s"
