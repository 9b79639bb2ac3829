"""An agent for Kaggle's ConnectX, which plays the emptiest column."""


def agent(observation, configuration):
    columns = range(configuration.columns)
    return max(columns, key=lambda c: observation.board[c :: configuration.columns].count(0))
