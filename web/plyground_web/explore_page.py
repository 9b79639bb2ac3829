"""The Explore page: a form, and the search that it asks for."""

import re

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse

from plyground_app.browsing import limits
from plyground_app.browsing.classic_searches import CLASSIC_SEARCHES
from plyground_app.browsing.searches import Search, searchable_games
from plyground_common.errors import OverLimit, SpecError
from plyground_games.trees.typed import TypedTree
from plyground_web.parameters import BackendParam, SearchParam
from plyground_web.rendering import Context, renderer_of

router = APIRouter(default_response_class=HTMLResponse, include_in_schema=False)

_PLACE = re.compile(r"Line (\d+), column (\d+): ")
_TOKEN = re.compile(r"[^\s\[\](),;:=]+|.?")


@router.get("/explore")
async def explore(request: Request, backend: BackendParam, form: SearchParam) -> str:
    form = form.with_game_split()
    context: Context = {}
    try:
        context["exploration"] = await backend.explore(form)
    except (SpecError, OverLimit) as error:
        earlier_moves = " ".join(form.moves.split()[:-1])
        context["one_move_back"] = form.model_dump(mode="json") | {"moves": earlier_moves}
        context["problem"] = str(error)
        context["mistake"] = _split_at_mistake(form, str(error))
    return renderer_of(request).render(
        "explore",
        search=form,
        games=searchable_games(),
        usual_tree=TypedTree().text,
        examples=CLASSIC_SEARCHES,
        example=next((name for name, each in CLASSIC_SEARCHES.items() if _is(form, each)), None),
        max_length=limits.TEXT_LENGTH,
        **context,
    )


def _is(form: Search, fields: dict[str, str]) -> bool:
    return form == Search.model_validate(fields)


def _split_at_mistake(form: Search, problem: str) -> tuple[str, str, str] | None:
    """The typed tree before the place that a problem names, at that place, and after it."""
    place = _PLACE.match(problem)
    if not place or form.game != "tree":
        return None
    lines_before = form.tree.split("\n")[: int(place[1]) - 1]
    start = sum(len(line) + 1 for line in lines_before) + int(place[2]) - 1
    token = _TOKEN.match(form.tree, start)
    assert token  # The pattern matches the empty text too.
    return form.tree[:start], token[0], form.tree[token.end() :]
