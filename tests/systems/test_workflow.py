"""The tests that the workflow runs on Windows."""

import ast
import re

from support.outside import ROOT

# Windows can send only SIGTERM, and that ends a process outright, with status 1.
POSIX_SIGNAL = re.compile(
    r"(stop|send_signal|kill)\(.*signal\.SIG(?!TERM)|signal\.SIG(KILL|STOP|HUP)"
    r"|\.stop\(\) ==|signal\.Signals"
)
SKIPPED = re.compile(r"posix_signals|needs_sandbox|mark\.(docker|install)|sys\.platform")


def test_none_of_them_relies_on_a_posix_signal(pytestconfig):
    tests = ROOT / "tests"
    conftest = pytestconfig.pluginmanager.get_plugin(str(tests / "conftest.py"))
    patterns = conftest.NEEDING_POSIX_SIGNALS + conftest.NEEDING_LINUX
    ignored = {path for pattern in patterns for path in tests.glob(pattern)}
    unmarked = []
    for path in set(tests.glob("*/test_*.py")) - ignored:
        if not POSIX_SIGNAL.search(text := path.read_text()):
            continue
        statements = list(map(ast.unparse, ast.parse(text).body))
        if any(each.startswith("pytestmark") and SKIPPED.search(each) for each in statements):
            continue
        unmarked += [s for s in statements if POSIX_SIGNAL.search(s) and not SKIPPED.search(s)]
    assert not unmarked, "Mark these with @pytest.mark.posix_signals."
