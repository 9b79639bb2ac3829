"""Commands that print CSV also print Markdown and LaTeX, in which users' text stays text."""

import re

import pytest
from markdown_it import MarkdownIt

from plyground_common.documents import as_latex, as_markdown
from support.terminal import Terminal

pytestmark = pytest.mark.slow

NAME = "a|b *c* <i>&$x_1^2%~[d]{e}`f`"
LATEX_NAME = (
    r"a\textbar{}b {*}c{*} \textless{}i\textgreater{}\&\$x\_1\textasciicircum{}2\%"
    r"\textasciitilde{}{[}d]\{e\}`f`"
)
CLASS = ["-g", "coins:n=5", "--submissions", "class", "--reference", f"{NAME}=random", "--rounds=1"]
NAMING_AN_AGENT = [
    ["run", *CLASS],
    ["run", *CLASS, "--dry-run"],
    ["resume"],
    ["report"],
    ["leaderboard", "--cross-table"],
    ["matches"],
    ["versions"],
    ["review", 1],
    ["review", "--tournament", 1],
    ["tournament", "list", "--db", "plyground.db"],
    ["rate", "results.csv"],
    ["check", f"{NAME}=class/ann.py", "-g", "coins:n=5", "--rounds", 1],
]
OTHERS = [
    ["games"],
    ["check", "-g", "coins:n=5"],
    ["solve", "coins:n=5"],
    ["study", "states", "-g", "coins:n=5"],
    ["study", "utilities"],
]


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    terminal = Terminal(tmp_path_factory.mktemp("played"))
    terminal.write_agent("class/ann.py")
    terminal.write("results.csv", f"first,second,result\n{NAME},b,1-0\n")
    terminal.run("run", *CLASS, "--name", NAME)
    return terminal


def text_in_markdown(markdown):
    blocks = MarkdownIt().enable(["table", "strikethrough"]).parse(markdown)
    inline = [token for block in blocks for token in block.children or []]
    assert {block.tag for block in blocks} <= {"", "p", "table", "thead", "tbody", "tr", "th", "td"}
    assert {token.type for token in inline} == {"text"}
    return "\n".join(token.content for token in inline)


def check_latex(latex):
    escape = r"\\[&%$#_{}]|\\text[a-z]+\{\}|\{[\[*]?\}|\$(-|\\[a-z]+)\$"
    for block in re.sub(escape, "", latex.strip()).split("\n\n"):
        table = re.fullmatch(r"\\begin\{tabular\}\{([lr]+)\}\n(.*)\n\\end\{tabular\}", block, re.S)
        cells = [block]
        if table:
            lines = [line for line in table[2].splitlines() if line != r"\hline"]
            assert all(line.endswith(r" \\") for line in lines)
            rows = [line.removesuffix(r" \\").split("&") for line in lines]
            assert {len(row) for row in rows} == {len(table[1])}
            cells = [cell for row in rows for cell in row]
        assert not re.search(r"[\\&%$#_{}^~<>|]", "".join(cells))
        assert re.fullmatch("[ -ÿ…–]*", "".join(cells))  # pdfLaTeX needs no package for these.


@pytest.mark.parametrize("words", NAMING_AN_AGENT + OTHERS, ids=lambda words: words[0])
def test_a_result_can_be_pasted_into_a_report(played, words):
    text = text_in_markdown(played.run(*words, "--format", "markdown").stdout)
    latex = played.run(*words, "--format", "latex").stdout
    check_latex(latex)
    if words in NAMING_AN_AGENT:
        assert NAME in text
        assert LATEX_NAME in latex


@pytest.mark.parametrize("text", ["- x", "+ x", "1. x", "2) x", "# x", "> x", "a\n\n- b"])
def test_a_paragraph_of_markdown_stays_one(text):
    assert text_in_markdown(as_markdown([text])) == text.replace("\n", " ")


def test_an_option_keeps_both_hyphens_in_latex():
    assert as_latex(["Add --rounds."]) == "Add -{}-rounds."
