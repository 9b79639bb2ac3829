"""Model files. They are JSON, so that reading one runs no code, and a person can write one."""

import json
import os
import re
import zlib
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pydantic

from plyground_agents.search.models import (
    MAX_UNITS,
    PLANE_BITS,
    Layer,
    Model,
    Network,
    Weights,
    as_floats,
    count_planes,
)
from plyground_common.errors import unknown
from plyground_common.text_files import read_text
from plyground_games import Game, SpecError

_PLAIN_FORMAT, _CALIBRATED_FORMAT = _FORMATS = (1, 2)
SHIPPED = "learned"  # `eval=learned` names the model that comes with Plyground.
SHIPPED_FOLDER = Path(__file__).with_name("shipped")

_MOST_BYTES = 8 * 2**20
_Number = Annotated[float, pydantic.Field(ge=-1e6, le=1e6, allow_inf_nan=False)]


class _Strict(pydantic.BaseModel, strict=True, extra="forbid", frozen=True):
    pass


class _StoredLayer(_Strict, frozen=True):
    weights: list[list[_Number]]
    biases: list[_Number]


class ModelFile(_Strict, frozen=True):
    format: int = _PLAIN_FORMAT
    game: str
    command: str = ""  # The command that made the model.
    features: list[str] = []
    weights: dict[str, _Number] | None = None
    planes: pydantic.NonNegativeInt = 0
    checksum: str = ""
    layers: list[_StoredLayer] = []

    def model_for(self, game: Game[Any]) -> Model:
        # Weights suit any size of board, but a network suits only the size that it learned.
        if self.game != game.title and (self.layers or self.game.partition(":")[0] != game.name):
            raise ValueError(f"it is a model for {self.game}, not for {game.title}")
        if self.weights is not None:
            for name in self.weights.keys() - game.weights.keys():
                raise ValueError(str(unknown("feature", name, game.weights)).removesuffix("."))
            return Weights([self.weights.get(name, 0) for name in game.weights])
        known = len(self.features)
        if self.features != list(game.weights)[:known] or self.planes > count_planes(game):
            raise ValueError(f"it was made for other features than {game.name} has now")
        layers = [Layer(as_floats(layer.weights), as_floats(layer.biases)) for layer in self.layers]
        # The features that the game has gained since, at the end of its list, weigh 0.
        places = [known] * (len(game.weights) - known)
        layers[0] = layers[0]._replace(weights=np.insert(layers[0].weights, places, 0, axis=0))
        return Network(layers, self.planes, is_calibrated=self.format == _CALIBRATED_FORMAT)

    @pydantic.model_validator(mode="after")
    def _check(self) -> "ModelFile":
        if (self.weights is None) == (not self.layers):
            raise ValueError('it must have either "weights" or "layers"')
        if not self.layers and (self.features or self.planes or self.checksum):
            raise ValueError("features, planes and checksum go only with layers")
        sizes = [len(self.features) + 1 + PLANE_BITS * self.planes]
        for layer in self.layers:
            if [len(row) for row in layer.weights] != [len(layer.biases)] * max(0, sizes[-1]):
                raise ValueError("its layers do not fit together")
            sizes.append(len(layer.biases))
        if self.layers and (sizes[-1] != 1 or not fits_engine(sizes[1:-1])):
            raise ValueError(f"a network has one output, and {HIDDEN_LIMITS}")
        if self.checksum and self.checksum != _checksum(self.layers):
            raise ValueError("its numbers do not match its checksum")
        return self


HIDDEN_LIMITS = "one or two hidden layers, of at most {} and {} units".format(*MAX_UNITS)


def fits_engine(hidden: list[int]) -> bool:
    fits = all(1 <= units <= most for units, most in zip(hidden, MAX_UNITS, strict=False))
    return fits and 1 <= len(hidden) <= len(MAX_UNITS)


def load_model(name: str, game: Game[Any]) -> Model:
    path = Path(os.path.expanduser(name))  # noqa: PTH111  # Path.expanduser raises on "~typo".
    if name == SHIPPED:
        path = SHIPPED_FOLDER / f"{game.name}.json"
    if name == SHIPPED and not path.exists():
        shipped = " and ".join(sorted(file.stem for file in SHIPPED_FOLDER.glob("*.json")))
        raise SpecError(f"eval={SHIPPED} is for {shipped}. Make your own with `plyground train`.")
    stored = read_model_file(path)
    try:
        return stored.model_for(game)
    except ValueError as error:
        raise SpecError(f"{name} cannot be used: {error}.") from None


def read_model_file(path: Path) -> ModelFile:
    if path.is_file() and path.stat().st_size > _MOST_BYTES:
        raise SpecError(f"{path} is too large to be a model.")
    text = read_text(path)
    try:
        return _parsed(text)
    except pydantic.ValidationError as error:
        problem = error.errors()[0]
        cause = problem["ctx"]["error"] if problem["type"] == "value_error" else problem["msg"]
        if problem["loc"]:
            cause = f"{'.'.join(map(str, problem['loc']))}: {cause}"
    except json.JSONDecodeError as error:
        cause = f"it is not valid JSON. {error}"
    except (ValueError, RecursionError) as error:
        cause = error
    raise SpecError(f"{path} is not a valid model: {cause}.")


@lru_cache(maxsize=4)
def _parsed(text: str) -> ModelFile:
    found = json.loads(text.replace("\xa0", " "), object_pairs_hook=_without_repeats)
    if not isinstance(found, dict):
        raise ValueError("it must be a JSON object")
    if found.get("format", _PLAIN_FORMAT) not in _FORMATS:
        known = " and ".join(map(str, _FORMATS))
        raise ValueError(f"its format is {found['format']!r}, and this release reads {known}")
    return ModelFile.model_validate(found)


def model_text(model: Model, game: Game[Any], command: str) -> str:
    facts: dict[str, object] = {"format": _PLAIN_FORMAT, "game": game.title, "command": command}
    if isinstance(model, Weights):
        facts["weights"] = dict(zip(game.weights, _rounded(model.values), strict=True))
    else:
        layers = [_StoredLayer(weights=_rounded(w), biases=_rounded(b)) for w, b in model.layers]
        facts["format"] = _CALIBRATED_FORMAT if model.is_calibrated else _PLAIN_FORMAT
        facts |= {"features": list(game.weights), "planes": model.planes}
        facts["checksum"] = _checksum(layers)
        facts["layers"] = [layer.model_dump() for layer in layers]
    # Put each row of numbers on one line.
    text = json.dumps(facts, indent=2)
    return re.sub(r"\[[-\d\s.,e+]+\]", _compact_row, text)


def _compact_row(row: re.Match[str]) -> str:
    return re.sub(r"\s|\.0\b", "", row[0])


def _rounded(numbers: Any) -> Any:
    if np.ndim(numbers):
        return [_rounded(part) for part in numbers]
    return float(f"{numbers:.4g}") if abs(numbers) >= 1e-7 else 0.0


def _checksum(layers: list[_StoredLayer]) -> str:
    parts = [part for layer in layers for part in (layer.weights, layer.biases)]
    # Adding 0 turns -0.0 into 0.0.
    content = b"".join((np.array(part, "<f8") + 0).tobytes() for part in parts)
    return f"{zlib.crc32(content):08x}"


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"it sets {key!r} twice")
        found[key] = value
    return found
