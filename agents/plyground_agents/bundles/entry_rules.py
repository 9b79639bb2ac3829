"""What is known of a submission's layout before it is opened."""

from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from plyground_agents.bundles.adapter_files import Adapter
from plyground_agents.bundles.folders import ENTRY, PACKAGE, matches
from plyground_agents.bundles.packages import INIT
from plyground_games import SpecError


@dataclass(frozen=True)
class EntryRules:
    entry: str = ""  # The end of the entry file's path, which may have a `*`. Empty by default.
    adapter: Adapter | None = None
    rules_paths: tuple[str, ...] = ()  # The game's own modules, which students may have copied.
    is_single: bool = False  # Whether the files are known to be one submission, and not a class.

    def __post_init__(self) -> None:
        adapter = self.adapter
        if adapter and not (adapter.imports or adapter.finds_any_name or self.entry):
            raise SpecError(
                f"The adapter {adapter.path} imports nothing from a submission. Write a line like "
                "`from agent import Agent as Student`, or call import_submission(). If the game's "
                "folder holds the starter code that it imports, move that out."
            )

    @property
    def patterns(self) -> list[str]:
        """How the path of an entry file is expected to end."""
        if not self.adapter:
            return [*filter(None, [self.entry]), ENTRY, f"{PACKAGE}/{INIT}"]
        if self.entry:
            return [self.entry]
        modules = self.adapter.modules
        patterns = [pattern for name in modules for pattern in (f"{name}/{INIT}", f"{name}.py")]
        return patterns or [f"*/{INIT}"]

    def is_expected(self, path: Path) -> bool:
        """Whether a file fits a pattern. Its path is from the top of the submission."""
        return any(matches(path, pattern) for pattern in self.patterns)

    def without_rules(self, files: list[Path]) -> list[Path]:
        """Leave out copies of the rules. A folder is one only if it has a module of theirs."""
        modules = list(map(Path, self.rules_paths))
        copies = {
            Path(*file.parts[: len(file.parts) - len(module.parts) + 1])
            for file in files
            for module in modules
            if file.parts[-len(module.parts) :] == module.parts
        }
        return [file for file in files if copies.isdisjoint([file, *file.parents])]

    def starts_at_top(self, path: Path) -> bool:
        """Whether a pattern is the whole of a file's path, so that no other folder is around it."""
        whole = [each for each in self.patterns if each.count("/") == len(path.parts) - 1]
        return any(matches(path, pattern) for pattern in whole)


def entry_pattern(text: str) -> str:
    """Tidy what a user gave as an entry. A package's folder stands for its `__init__.py`."""
    path = PurePosixPath(text.strip().replace("\\", "/"))
    if path.is_absolute() or ".." in path.parts or "**" in text:
        raise SpecError(
            f"An entry is a path within a submission, such as {PACKAGE}/{INIT}, and not {text!r}."
        )
    if not path.parts:
        return ""
    return str(path if path.suffix else path / INIT)
