"""Exports, as platforms and students make them."""

import io
import zipfile

from support.documents import code_blocks

AGENT = """from plyground_agents import Agent
class Mine(Agent):
    def choose(self, turn):
        return turn.rng.choice(turn.moves)
"""


def agent_that(*lines, before=""):
    body = "".join(f"        {line}\n" for line in lines)
    return f"{before}\n" + AGENT.replace("        return", f"{body}        return")


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def guides_commands():
    blocks = code_blocks("docs/marking.md", "sh") + code_blocks("docs/platforms.md", "sh")
    return "".join(blocks).splitlines()
