import argparse
import importlib
import sys

_BENCHMARKS = [
    "throughput",
    "latency",
    "crowd",
    "queries",
    "soak",
    "ratings",
    "schedules",
    "verdicts",
    "engine",
    "strength",
    "learning",
    "rollouts",
    "evolution",
    "marking",
    "report",
    "dice",
    "fresh",
    "clocks",
    "deployment",
]


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description="Run on an idle machine.")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(_BENCHMARKS)}")
    names = parser.parse_args().names or _BENCHMARKS
    if unknown := set(names) - set(_BENCHMARKS):
        parser.error(f"there is no benchmark {unknown.pop()!r}")
    missed = 0
    for name in names:
        for figure in importlib.import_module(f"benchmarks.{name}").measure():
            print(figure, flush=True)
            missed += not figure.is_met
    sys.exit(bool(missed))


if __name__ == "__main__":
    main()
