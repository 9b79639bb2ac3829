import pytest


def test_a_person_plays_in_the_terminal_and_a_slip_loses_nothing(terminal):
    done = terminal.run("play", "-g", "coins:n=8", input="x\n\n3\n3\n2\n1\n")
    assert done.stderr.count("cannot be played") >= 2
    assert "Coins left: 8" in done.stdout
    assert "alphabeta plays" in done.stdout
    assert "Moves: 3 " in done.stdout
    assert not list(terminal.folder.glob("*.db"))


def test_a_person_can_beat_their_own_agent_or_give_up(terminal):
    terminal.write_agent("mine.py", "return turn.moves[0]")
    play = ("play", "mine.py", "-g", "tictactoe")
    assert "You won." in terminal.run(*play, "--second", input="B1\nb2\nb3\n").stdout
    assert "You lost. The first seat resigned." in terminal.run(*play, input="b2\n").stdout


def test_a_file_that_an_agent_leaves_open_is_written_out(terminal):
    terminal.may_fork = False  # A fork of the tests' server skips Python's own exit.
    terminal.write_agent("mine.py", "log.write('moved')\nreturn turn.moves[0]")
    with (terminal.folder / "mine.py").open("a") as file:
        file.write(f"\nlog = open({str(terminal.folder / 'log.txt')!r}, 'w')\n")
    terminal.run("play", "mine.py", "-g", "tictactoe", input="b2\n")
    assert (terminal.folder / "log.txt").read_text() == "moved"


def test_an_agent_that_fails_or_cannot_play_is_named(terminal):
    terminal.write_agent("broken.py", "return 1 / 0")
    assert "ZeroDivisionError" in terminal.run("play", "broken.py", "--second", status=2).stderr
    assert "cannot play pig" in terminal.refused("play", "engine", "-g", "pig")
    terminal.write_agent("quitter.py", "sys.exit(0)")
    assert "quitter failed" in terminal.run("play", "quitter.py", "--second", status=2).stderr


def test_the_agent_is_told_how_it_ended(terminal):
    path = terminal.write_agent("mine.py")
    path.write_text(path.read_text() + "    def end(self, ending): print('I', ending.result)")
    assert "I won" in terminal.run("play", "mine.py", input="resign\n").stdout


def test_the_game_is_the_agents_unless_one_is_named(terminal):
    path = terminal.write_agent("mine.py")
    path.write_text(path.read_text() + "    games = ['coins', 'tictactoe']")
    assert "Coins left" in terminal.run("play", "mine.py", input="resign\n").stdout
    assert "b2" in terminal.run("play", "mine.py", "-g", "tictactoe", input="resign\n").stdout
    assert "(1 2 3 4 5 6 7)" in terminal.run("play", "random", input="resign\n").stdout


@pytest.mark.parametrize(
    ("words", "status"), [("play mine.py", 2), ("check mine.py", 1), ("run -a mine.py random", 2)]
)
def test_a_file_that_an_agent_lists_as_its_game_is_not_run(terminal, words, status):
    terminal.write("rules.py", "open('was-run', 'w').close()")
    path = terminal.write_agent("mine.py")
    path.write_text(path.read_text() + "    games = ['rules.py']")
    terminal.run(*words.split(), status=status)
    assert not (terminal.folder / "was-run").exists()
