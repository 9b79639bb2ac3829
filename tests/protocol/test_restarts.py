"""What `serve` does when it is started again with the same words."""

import pytest


@pytest.mark.parametrize("has_finished", [True, False])
def test_a_closed_tournament_is_not_begun_again(terminal, has_finished):
    words = ["-g", "coins:n=3", "-a", "random", "--open", "--rounds", 1]
    server = terminal.serve(*words)
    server.wait_for("Started tournament 1")
    for order in ["close"] if has_finished else ["pause", "close"]:
        terminal.run("tournament", order, 1, "--server", server.address)
    server.wait_for("Finished tournament 1" if has_finished else "Closed tournament 1")
    server.stop()

    again = terminal.serve(*words)
    again.wait_for("Tournament 1 (has played that already|is closed)")
    assert len(terminal.read("tournament", "list")) == 1
