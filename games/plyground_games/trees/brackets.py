"""Refuses a tree in which a bracket is missing, or is of the wrong kind."""

from collections.abc import Collection, Sequence

from plyground_games.trees.tokens import Token

USE_SQUARE_BRACKETS = (
    "Write a node in square brackets, like [3, 5]. Round ones hold a leaf's utility for each seat."
)
_CLOSING = {"[": "]", "(": ")"}


def check_brackets(tokens: Sequence[Token], kinds: Collection[str]) -> None:
    """`kinds` are the words that may stand before a node's bracket."""
    unclosed: list[Token] = []
    for index, token in enumerate(tokens):
        if not token.is_quoted and set(token.text) & set("{}"):
            raise token.error("a node takes square brackets, like [3, 5], and not curly ones.")
        if token.is_sign("[(") and unclosed and unclosed[-1].text == "(":
            raise _holds_a_bracket(unclosed[-1], tokens)
        if token.is_sign("(") and (not unclosed or tokens[index - 1].text.lower() in kinds):
            raise _is_round(token)
        if token.is_sign("[("):
            unclosed.append(token)
        elif token.is_sign("])"):
            _check_closing(token, unclosed.pop() if unclosed else None)
    if unclosed:
        raise _never_closed(unclosed[-1])


def _check_closing(closing: Token, opening: Token | None) -> None:
    if opening is None:
        raise closing.error(
            f"this {closing.text} closes nothing. Delete it, or add the bracket that is missing."
        )
    if opening.text == "(" and closing.text == "]":
        raise opening.error(f"this round bracket is never closed. {USE_SQUARE_BRACKETS}")
    if opening.text == "[" and closing.text == ")":
        raise closing.error("this bracket is round, but the open one is square. Close it with ].")


def _holds_a_bracket(opening: Token, tokens: Sequence[Token]) -> Exception:
    """The error for a round bracket inside which another bracket opens."""
    opened = sum(token.is_sign("(") for token in tokens)
    closed = sum(token.is_sign(")") for token in tokens)
    return _never_closed(opening) if opened > closed else _is_round(opening)


def _is_round(opening: Token) -> Exception:
    return opening.error(f"this bracket is round. {USE_SQUARE_BRACKETS}")


def _never_closed(opening: Token) -> Exception:
    closing = _CLOSING[opening.text]
    return opening.error(f"this {opening.text} is never closed. A {closing} is missing after it.")
