"""Gives OpenSpiel's bots and learners what they expect, from what a seat is sent."""

from plyground_common.errors import require_extra

require_extra("OpenSpiel", "pyspiel", "open_spiel>=2.0.2,<3")
