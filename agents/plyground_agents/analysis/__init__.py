"""Looks into the searches that the agents play with: solves positions, and traces trees."""

from plyground_agents.analysis.orders import Order
from plyground_agents.analysis.question import Question
from plyground_agents.analysis.solving import Solution, solve
from plyground_agents.analysis.tracing import Trace, TraceNode, trace

__all__ = ["Order", "Question", "Solution", "Trace", "TraceNode", "solve", "trace"]
