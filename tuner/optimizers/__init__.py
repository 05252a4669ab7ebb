"""The optimizers, by the name that a config gives them."""

from plytune.tuner.optimizers.base import OptimizerSettings
from plytune.tuner.optimizers.ga import GaSettings

OPTIMIZERS: dict[str, type[OptimizerSettings]] = {"ga": GaSettings}
