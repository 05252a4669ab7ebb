import re
import time

from plytune import progress
from plytune.tuner.support.progress import doing


def test_silent_work_is_named(monkeypatch, capsys):
    monkeypatch.setattr(progress, "LONGEST_SILENCE", 0)
    said = ""
    with progress.never_silent(), doing("checking the game"):
        for _ in range(1000):
            time.sleep(0.02)
            if said := capsys.readouterr().err:
                break
    assert re.fullmatch(r"checking the game: \d+ s so far\n?", said)
