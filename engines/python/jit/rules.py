"""A user's Python rules as machine code, once they have been checked against the plain ones."""

import ctypes
import os
import warnings
from collections.abc import Mapping, Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any

import numba

from plytune.engines.evaluation.tables import Table
from plytune.engines.evaluation.terms import Term
from plytune.engines.kernels.compiler import machine_function
from plytune.engines.kernels.sources import Sources
from plytune.engines.python.arrays import ArrayValueFunction
from plytune.engines.python.jit.advice import explained
from plytune.engines.python.jit.answers import Answers
from plytune.engines.python.jit.comparison import first_difference
from plytune.engines.python.jit.layout import MOVE_BYTES, Layout, move_layout, position_layout
from plytune.engines.python.machine import MachineRules, NotCompiled, aligned_size
from plytune.engines.python.nodes import first_node
from plytune.engines.python.rule_functions import RuleFunctions
from plytune.engines.support.cache import cache_root, making_entry, read_entry, write_entry
from plytune.engines.support.errors import log

FOLDER = "rules"  # in the cache


class CompiledRules(MachineRules):
    way = "Your rules run as machine code, which Numba has compiled from your Python."

    def __init__(self, position: Layout, move: Layout, address: int) -> None:
        self._position, self._move = position, move
        self._scratch = ctypes.c_int64()
        self.address, self.state = address, ctypes.addressof(self._scratch)
        self.block_size = aligned_size(position.end)

    def block_of(self, position: Any) -> bytes:
        block = bytearray(self.block_size)
        self._position.write(position, block)
        return bytes(block)

    def position_in(self, block: bytes) -> Any:
        return self._position.read(block)

    def code_of(self, move: Any) -> int:
        code = bytearray(MOVE_BYTES)
        self._move.write(move, code)
        return ctypes.c_int64.from_buffer(code).value


def compiled_rules(
    rules: RuleFunctions, terms: Sequence[Term], tables: Sequence[Table], options: Mapping[str, Any]
) -> CompiledRules:
    """Raises NotCompiled. The cache keeps that answer too, so that no worker tries again."""
    if os.environ.get("PLYTUNE_COMPILE") == "0" or numba.config.DISABLE_JIT:
        raise NotCompiled("PLYTUNE_COMPILE=0 or NUMBA_DISABLE_JIT asks for that.")
    if isinstance(rules.evaluation, ArrayValueFunction):
        raise NotCompiled("An `evaluate` that reads tables as arrays is left to NumPy.")
    position, move = _layouts(rules)
    answers = Answers(rules, terms, tables)
    answer = answers.all_in_one(position, move)
    sources = Sources(answer, object).with_files(Path(__file__).parent.glob("*.py"))
    # The same code may compile soundly for one start and not for another, as when a bitboard outgrows 64 bits.
    digest = sha256(ascii((sources.digest(), options)).encode()).hexdigest()
    answers.copier.name_after(digest)
    answer.__qualname__ = f"answer_{digest[:16]}"

    def compile_or_load() -> CompiledRules:
        try:
            with warnings.catch_warnings(action="ignore"):
                return CompiledRules(position, move, machine_function(answer, cache_root() / FOLDER, digest))
        except Exception as error:  # Numba's faults have no common class
            raise NotCompiled(explained(error, rules.code)) from None

    verdict_file = cache_root() / FOLDER / f"verdict-{numba.__version__}-{digest[:16]}.txt"
    with making_entry(verdict_file):
        obstacle = read_entry(verdict_file)
        if obstacle is None:
            log.info("Compiling %s, which takes a few seconds after each change.", rules.code.name)
            try:
                compiled = compile_or_load()
                obstacle = first_difference(rules, compiled, terms).encode()
            except NotCompiled as reason:
                obstacle = str(reason).encode()
            write_entry(verdict_file, obstacle)
        elif not obstacle:
            compiled = compile_or_load()
    if obstacle:
        raise NotCompiled(obstacle.decode())
    return compiled


def _layouts(rules: RuleFunctions) -> tuple[Layout, Layout]:
    start = first_node(rules)
    if not start.legal():
        raise NotCompiled("The game is over at its start.")
    function: Any = rules.start
    try:
        position = position_layout(start.position)
        function = rules.legal_moves
        return position, move_layout(next(iter(start.legal().values())))
    except NotCompiled as reason:
        raise NotCompiled(str(rules.code.fault(function, str(reason)))) from None
