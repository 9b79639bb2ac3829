import nbclient
import nbformat
import pytest

from support.outside import ROOT


@pytest.mark.slow
def test_the_example_notebook_runs_in_a_real_kernel(terminal):
    notebook = nbformat.read(ROOT / "examples/notebook.ipynb", as_version=4)
    resources = {"metadata": {"path": terminal.folder}}
    nbclient.NotebookClient(notebook, timeout=120, resources=resources).execute()

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert not [output for output in outputs if "Warning" in output.get("text", "")]
    shown = [output["data"] for output in outputs if "data" in output]
    assert all(data["text/plain"] and "\x1b" not in data["text/plain"] for data in shown)
    pages = [data["text/html"] for data in shown if "text/html" in data]
    assert any("95% interval" in page and "Mine" in page for page in pages)
    assert any("<svg" in page and "Mine" in page for page in pages)
    assert sum("image/svg+xml" in data for data in shown) == 2  # A position and a search tree.
    assert any("Mine is stronger than random" in data["text/plain"] for data in shown)
