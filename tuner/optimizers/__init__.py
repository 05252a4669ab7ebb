"""The optimizers, by the name that a config gives them."""

from plytune.tuner.optimizers.base import OptimizerSettings
from plytune.tuner.optimizers.cma import CmaSettings
from plytune.tuner.optimizers.ga import GaSettings, RandomSettings
from plytune.tuner.optimizers.learner import LearnSettings
from plytune.tuner.optimizers.own import OwnSettings
from plytune.tuner.optimizers.spsa import AutoSettings, SpsaSettings

OPTIMIZERS: dict[str, type[OptimizerSettings]] = {
    "ga": GaSettings,
    "spsa": SpsaSettings,
    "cmaes": CmaSettings,
    "random": RandomSettings,
    "auto": AutoSettings,
    "learn": LearnSettings,
    "own": OwnSettings,
}
