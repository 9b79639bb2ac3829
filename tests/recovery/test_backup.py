import stat

import pytest

from support.terminal import wait_until


@pytest.mark.slow
def test_a_backup_of_a_live_database_is_whole_and_can_be_resumed(terminal, db):
    words = ["-g", "coins", "-a", "random", "random", "--rounds", 10**6]
    running = terminal.start("run", *words)
    running.wait_for("0 of")
    before = wait_until(lambda: terminal.read("leaderboard")["matches"])
    for file in terminal.folder.glob("plyground.db"):
        file.chmod(0o600)
    terminal.run("backup", "it's mine.db")
    running.stop()

    copy = terminal.folder / "it's mine.db"
    assert stat.S_IMODE(copy.stat().st_mode) == 0o600
    kept = terminal.json("verify", "--db", copy)["matches"]
    assert kept >= before
    terminal.start("resume", "--db", copy)
    wait_until(lambda: terminal.here("leaderboard", "--db", copy)["matches"] > kept)
    assert "is there already" in terminal.refused("backup", copy)
    assert "no folder" in terminal.refused("backup", "nowhere/a.db")
