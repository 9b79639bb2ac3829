"""The Explore page: a form, and the search that it asks for."""

import re

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse
from pydantic import ValidationError

from plyground_app.browsing import limits
from plyground_app.browsing.classic_searches import CLASSIC_SEARCHES
from plyground_app.browsing.searches import Search, searchable_games
from plyground_common.errors import OverLimit, SpecError
from plyground_games.trees.typed import TypedTree
from plyground_web.errors import describe_invalid_field
from plyground_web.parameters import BackendParam
from plyground_web.rendering import Context, renderer_of

router = APIRouter(default_response_class=HTMLResponse, include_in_schema=False)

_PLACE = re.compile(r"Line (\d+), column (\d+): ")
_TOKEN = re.compile(r"[^\s\[\](),;:=]+|.?")


@router.get("/explore")
async def explore(request: Request, response: Response, backend: BackendParam) -> str:
    fields = dict(request.query_params)
    try:
        form = Search.model_validate(fields).with_game_split()
    except ValidationError as error:  # The form keeps the other fields.
        invalid = {problem["loc"][0] for problem in error.errors()}
        valid = {name: text for name, text in fields.items() if name not in invalid}
        response.status_code = 422
        form = Search.model_validate(valid).with_game_split()
        return _render(request, form, {"problem": describe_invalid_field(error.errors()[0])})

    context: Context = {}
    try:
        context["exploration"] = await backend.explore(form)
    except (SpecError, OverLimit) as error:
        earlier_moves = " ".join(form.moves.split()[:-1])
        context["one_move_back"] = form.model_dump(mode="json") | {"moves": earlier_moves}
        context["problem"] = str(error)
        context["mistake"] = _split_at_mistake(form, str(error))
    return _render(request, form, context)


def _render(request: Request, form: Search, context: Context) -> str:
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
