"""Runs both Kalah studies, and puts their findings and plots into results.md. Run it with `make study-docs`."""

import re
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

DOCS = Path(__file__).parents[1]
PAGE = DOCS / "explanation/results.md"
PLOTS = {"depth": "elo", "evaluation": "calibration"}


def findings(study: str) -> str:
    """Run a study, and return its findings and a plot, as Markdown."""
    image = f"images/kalah-{study}.png"
    (DOCS / image).parent.mkdir(exist_ok=True)
    with TemporaryDirectory() as folder:
        subprocess.run([sys.executable, "-m", "plytune", "study", study, "kalah", "--out", folder], check=True)
        shutil.copyfile(Path(folder, f"{PLOTS[study]}.png"), DOCS / image)
        report = Path(folder, "report.md").read_text(encoding="utf-8")
    _title, _conditions, remarks, _ = report.split("\n\n", 3)
    return f"{remarks}\n\n![The {PLOTS[study]} plot of the {study} study](../{image})"


def main() -> None:
    page = PAGE.read_text(encoding="utf-8")
    for study in PLOTS:
        before, opening, _, closing, after = re.split(
            f"(<!-- {study}: .*? -->)(.*?)(<!-- end -->)", page, flags=re.DOTALL
        )
        page = f"{before}{opening}\n{findings(study)}\n{closing}{after}"
    PAGE.write_text(page, encoding="utf-8")


if __name__ == "__main__":
    main()
