"""The report: one HTML file that works offline. `charts` has its charts, for notebooks."""

from misheard.report.contents import ReportContents
from misheard.report.writing import write_report

__all__ = ["ReportContents", "write_report"]
