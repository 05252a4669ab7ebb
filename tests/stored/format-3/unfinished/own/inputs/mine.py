"""A user's optimizer, for the tests that every optimizer must pass: a step towards the candidates that scored well."""

import numpy as np


class Climber:
    def __init__(self, space, seed):
        self.space, self.mean, self.rng = space, space.start, np.random.default_rng(seed)

    def ask(self, count):
        moves = 2 * self.space.step * self.rng.standard_normal((count, len(self.mean)))
        return np.clip(self.mean + moves, self.space.min, self.space.max)

    def tell(self, candidates, scores):
        pull = (scores - scores.mean()) @ (candidates - self.mean) / len(scores)
        self.mean = np.clip(self.mean + pull, self.space.min, self.space.max)

    def result(self):
        return self.mean
