import argparse
import importlib

from benchmarks.figures import print_and_exit

_BENCHMARKS = [
    "waits",
    "throughput",
    "latency",
    "crowd",
    "visitors",
    "queries",
    "soak",
    "uploads",
    "first_match",
    "ratings",
    "schedules",
    "verdicts",
    "remarks",
    "engine",
    "review",
    "strength",
    "learning",
    "mistakes",
    "rollouts",
    "evolution",
    "tuning",
    "optimisers",
    "diagnosis",
    "marking",
    "report",
    "dice",
    "openings",
    "fresh",
    "clocks",
    "slow_rules",
    "deployment",
]


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description="Run on an idle machine.")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(_BENCHMARKS)}")
    names = parser.parse_args().names or _BENCHMARKS
    if unknown := set(names) - set(_BENCHMARKS):
        parser.error(f"there is no benchmark {unknown.pop()!r}")
    modules = (importlib.import_module(f"benchmarks.{name}") for name in names)
    print_and_exit(figure for module in modules for figure in module.measure())


if __name__ == "__main__":
    main()
