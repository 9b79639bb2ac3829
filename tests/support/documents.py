"""Reads examples out of the docs, so that what is tested is what is written."""

import re

from support.outside import ROOT


def code_blocks(page, language):
    text = (ROOT / page).read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def block_with(page, language, words):
    return next(block for block in code_blocks(page, language) if words in block)
