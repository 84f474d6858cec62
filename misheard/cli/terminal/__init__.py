"""What the commands print."""

from misheard.cli.terminal.output import (
    as_plain,
    print_json,
    print_line,
    print_result,
    printing_as,
    showing_ranges,
)

__all__ = ["as_plain", "print_json", "print_line", "print_result", "printing_as", "showing_ranges"]
