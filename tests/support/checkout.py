"""A copy of the project as a fresh clone would have it."""

import shutil

from support.outside import ROOT


def copy_checkout(target):
    ignored = [line.strip("/") for line in (ROOT / ".gitignore").read_text().split()]
    return shutil.copytree(ROOT, target, ignore=shutil.ignore_patterns(".git", *ignored))
