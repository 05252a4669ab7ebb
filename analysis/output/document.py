"""What a command has found, in one form for the terminal, a Markdown report, a notebook and the web page."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

from plytune.analysis.output.pages import TEMPLATES
from plytune.analysis.output.sheets import cell_rows, markdown_table, markdown_text, text_table


class Chapter(NamedTuple):
    title: str
    explanation: str
    table: pd.DataFrame


@dataclass(frozen=True)
class Document:
    title: str
    conditions: str
    findings: Sequence[str] = ()
    cautions: Sequence[str] = ()
    chapters: Sequence[Chapter] = ()
    plots: Sequence[str] = ()  # the names of its images, each a PNG file in its folder
    block: str = ""  # figures to paste, whose lines must stay as they are

    def markdown(self) -> str:
        page = [f"# {markdown_text(self.title)}", markdown_text(self.conditions)]
        page.append("\n".join(f"- {markdown_text(remark)}" for remark in [*self.findings, *self.cautions]))
        if self.block:
            page.append(f"```text\n{self.block}\n```")
        for chapter in self.chapters:
            page += [f"## {chapter.title}", markdown_text(chapter.explanation), markdown_table(chapter.table)]
        if self.plots:
            page += ["## Plots", *(f"![{name}]({name}.png)" for name in self.plots)]
        return "\n\n".join(filter(None, page)) + "\n"

    def text(self, last_line: str) -> str:
        tables = [f"{chapter.title}\n{text_table(chapter.table)}" for chapter in self.chapters]
        return "\n\n".join([*tables, "\n".join([*self.findings, *self.cautions, last_line])])

    def table(self) -> dict[str, Any]:
        """As plain data, in which every cell is the text that the terminal shows."""
        chapters = [
            {"title": one.title, "explanation": one.explanation} | cell_rows(one.table) for one in self.chapters
        ]
        remarks = {"findings": list(self.findings), "cautions": list(self.cautions)}
        return {
            "title": self.title,
            "conditions": self.conditions,
            **remarks,
            "block": self.block,
            "chapters": chapters,
            "plots": list(self.plots),
        }


def document_html(document: Mapping[str, Any]) -> str:
    """A document's `table` as a piece of a page, without its plots."""
    return TEMPLATES.get_template("document.html").render(document)
