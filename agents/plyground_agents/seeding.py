"""Seeds the shared generators of `random` and NumPy, so that any agent's match can be rerun."""

import gc
import random
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from typing import Any

_NUMPY_RANDOM = "numpy.random"


class _NumpySeeder:
    """An import hook that seeds NumPy on first use, so that other agents need not import it."""

    seed = 0

    def find_spec(self, name: str, path: Sequence[str] | None, *_: object) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name == _NUMPY_RANDOM else None
        if spec:
            loader: Any = spec.loader
            execute = loader.exec_module

            def execute_and_seed(module: Any) -> None:
                execute(module)
                module.seed(self.seed)

            loader.exec_module = execute_and_seed
        return spec


_seeder = _NumpySeeder()


def seed_generators(seed: int) -> None:
    random.seed(seed)
    _seeder.seed = seed
    if _NUMPY_RANDOM in sys.modules:
        sys.modules[_NUMPY_RANDOM].seed(seed)
    elif _seeder not in sys.meta_path:
        sys.meta_path.insert(0, _seeder)


def has_own_generator() -> bool:
    """Whether code that ran since `gc.freeze` made a generator that `seed_generators` misses."""
    kinds: list[type] = [random.Random]
    shared = []
    if numpy_random := sys.modules.get(_NUMPY_RANDOM):
        kinds += [numpy_random.BitGenerator]
        shared = [numpy_random.get_bit_generator()]
    return any(
        issubclass(type(found), tuple(kinds))
        and type(found) is not random.SystemRandom
        and not any(found is generator for generator in shared)
        for found in gc.get_objects()
    )
