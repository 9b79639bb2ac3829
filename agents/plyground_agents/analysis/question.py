from plyground_agents.analysis.problem import SearchProblem as Question
from plyground_agents.analysis.problem import search_agent as searcher
from plyground_agents.search.tree import NO_EVALUATION

__all__ = ["NO_EVALUATION", "Question", "searcher"]
