"""A traced search as a picture."""

from plyground_agents.analysis.sizes import Size

MOST_IN_SVG = Size(nodes=5000, leaves=150)  # Beyond this, a picture is too wide to read.
