from agent import Agent as Student

from plyground_agents import Agent
from referee import Colour


class Adapter(Agent):
    def start(self, match):
        self.student = Student(Colour(match.seat))

    def choose(self, turn):
        return self.student.action()

    def on_move_played(self, seat, move):
        self.student.update(Colour(seat), move)
