from plyground_agents.search.models.files import SHIPPED, read_model_file

__all__ = ["SHIPPED", "read_model_file"]
