"""Trying an exported agent in a process of its own, before it is handed to anyone."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from plytune.engines.game.game import AgentSource
from plytune.engines.programs.workspace import small_environment
from plytune.engines.support.errors import InputError, shorten

TRIAL_SECONDS = 120
LAST_LINES = 4  # of a traceback
REFUSAL = "the agent was tried alone in an empty folder, and is not exported, since it"


def try_agent(text: str, source: AgentSource) -> None:
    """Raise InputError unless the agent plays. It can import installed packages only if the user's code names any."""
    trial = source.trial
    command = [sys.executable, *([] if source.libraries else ["-I", "-S"]), *trial.arguments]
    with TemporaryDirectory(prefix="plytune-agent-", ignore_cleanup_errors=True) as folder:
        Path(folder, "exported_agent.py").write_text(text, "utf-8")
        try:
            done = subprocess.run(
                command,
                input=trial.commands,
                cwd=folder,
                env=small_environment(folder),
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=TRIAL_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise InputError(f"{REFUSAL} did not finish a few shallow moves in {TRIAL_SECONDS} s") from None
    if done.returncode:
        lines = [shorten(line, 400) for line in done.stderr.splitlines() if line.strip(" ^~")]
        raise InputError("\n".join([f"{REFUSAL} failed with exit code {done.returncode}:", *lines[-LAST_LINES:]]))
    answers = iter(done.stdout.splitlines())
    for allowed in trial.answers:
        answer = next(answers, "")
        if answer not in allowed:
            raise InputError(f"{REFUSAL} answered {shorten(answer)!r} where a legal move was due")
