"""Running a user's optimizer or operators, so that a run repeats even if they draw from the global generators."""

import random
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from plytune.engines.support.errors import InputError
from plytune.engines.user.code import Files, UserCode, load_code
from plytune.engines.user.inputs import Inputs
from plytune.engines.user.module import USER_ERRORS
from plytune.tuner.optimizers.base import OptimizerSettings
from plytune.tuner.optimizers.space import Genes


@dataclass(frozen=True)
class SettingsWithFile(OptimizerSettings):
    file: str = field(default="", kw_only=True)
    """A Python file with your own operators, or with your own optimizer. A run keeps a copy."""
    files: Files = field(default=(), kw_only=True, repr=False, compare=False, metadata={"internal": True})

    def with_inputs(self, inputs: Inputs) -> Self:
        if not self.file:
            return self
        saved = inputs.code("optimizer.file", self.file)
        return replace(self, file=saved, files=tuple(file for file in inputs.contents() if file[0].endswith(".py")))

    @property
    def code(self) -> UserCode | None:
        return load_code(self.file, self.files) if self.file else None


def as_genes(answer: object) -> Genes:
    """What a user's code returned, as an array. It is empty if that is not made of numbers."""
    try:
        return np.array(answer, float)
    except (TypeError, ValueError):
        return np.zeros(0)


class OwnRandomState:
    """Our own state of the generators in `random` and `numpy.random`, from which DEAP and many libraries draw."""

    def __init__(self, seed: int, code: UserCode | None) -> None:
        self._states = random.Random(seed).getstate(), np.random.RandomState(seed % 2**32).get_state()
        self._code = code

    @contextmanager
    def swapped_in(self) -> Iterator[None]:
        """A context with this state, after which the caller's is back. A fault in a user's code names its line."""
        callers = random.getstate(), np.random.get_state()
        random.setstate(self._states[0])
        np.random.set_state(self._states[1])
        try:
            with self._code.running() if self._code else nullcontext():
                yield
        except InputError:
            raise
        except USER_ERRORS as error:
            if self._code is None:
                raise
            raise self._code.blame(error) from error
        finally:
            self._states = random.getstate(), np.random.get_state()
            random.setstate(callers[0])
            np.random.set_state(callers[1])
