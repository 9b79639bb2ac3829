"""A person's match in the terminal."""

import sys

from plyground_app.display import say
from plyground_app.playing.local_play import LocalMatch
from plyground_cli.output import show
from plyground_common.errors import Refusal
from plyground_games import Mover
from plyground_games.match_rules import Prompt
from plyground_games.move_lists import join_moves

_WORDS_TO_RESIGN = ("resign", "quit", "exit", "q")


def play_in_terminal(match: LocalMatch) -> None:
    seat = match.person.word
    role = f"have the {seat} seat" if match.game.traits.simultaneous else f"move {seat}"
    show(f"{match.game.summary}\nYou {role}. Type a move, or resign.")
    plies_shown = 0
    while not match.outcome:
        if prompt := match.prompt_for(match.person):
            _ask_person(match, prompt)
        else:
            match.let_agent_move()
        if not match.game.traits.hidden_information:
            _show_others_moves(match, plies_shown)
        plies_shown = match.plies

    show(f"\n{match.final_view()}\n{_verdict(match)} {match.outcome.detail}".rstrip())
    show(f"Moves: {join_moves(match.moves) or 'none'}")


def _verdict(match: LocalMatch) -> str:
    ending, traits = match.ending_for(match.person), match.game.traits
    sentences = ["A draw." if ending.result == "drawn" else f"You {ending.result}."]
    if traits.seats > 2:
        sentences.append(f"Your place is {ending.place} of {traits.seats}.")
    if not traits.zero_sum:
        sentences.append(f"Your utility is {ending.utility:g}.")
    return " ".join(sentences)


def _ask_person(match: LocalMatch, prompt: Prompt) -> None:
    show(f"\n{prompt.view}")
    # A move may be typed in either case, and an OpenSpiel move by its number alone.
    aliases = {
        alias: text for text in prompt.legal for alias in (text.lower(), text.partition(":")[0])
    }
    choices = f" ({' '.join(prompt.legal)})" if prompt.legal else ""
    while True:
        print(f"Your move{choices}: ", end="", flush=True)
        line = sys.stdin.readline() if sys.stdin else ""
        typed = line.strip()
        if not line or (typed.lower() in _WORDS_TO_RESIGN and typed not in prompt.legal):
            return match.resign(match.person)
        text = typed if typed in prompt.legal else aliases.get(typed.lower(), typed)
        try:
            return match.play(match.person, text)
        except Refusal as error:
            say(str(error))


def _show_others_moves(match: LocalMatch, first_ply: int) -> None:
    for move in match.public_moves[first_ply:]:
        if move.mover is not match.person:
            mover = "Chance" if move.mover is Mover.CHANCE else match.agent_name
            if move.mover.is_seat and match.game.traits.seats > 2:
                mover += f" ({move.mover.word})"
            show(f"{mover} plays {move.text}.")
