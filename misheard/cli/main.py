"""The `misheard` command."""

import atexit
import gc
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from signal import SIGINT
from threading import current_thread, main_thread
from typing import Any, NoReturn

import click

from misheard_ingest.errors import BuildError, InputError, suggest
from misheard_ingest.runtime.start_up import BLAS_WITHOUT_SPINNING

# In the order that help lists them, each with its module in `misheard.cli.commands`.
COMMANDS = {
    "demo": "run",
    "init": "init",
    "run": "run",
    "ingest": "run",
    "top": "top",
    "explain": "explain",
    "compare": "compare",
    "check": "compare",
    "history": "history",
    "select": "select",
    "sql": "sql",
    "report": "report",
    "export": "export",
    "estimator": "estimator",
}
BAD_INPUT = 2
BUILD_FAILED = 4
INTERRUPTED = 130


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name not in COMMANDS:
            ctx.fail(f"There is no command {cmd_name!r}. {suggest(cmd_name, COMMANDS)}")
        command: click.Command = getattr(
            import_module(f"misheard.cli.commands.{COMMANDS[cmd_name]}"), cmd_name
        )
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with _ctrl_c_kept():
                return super().invoke(ctx)
        except InputError as error:
            _stop(f"Error: {error}", BAD_INPUT)
        except BuildError as error:
            _stop(f"The build failed, and the warehouse was left as it was.\n{error}", BUILD_FAILED)
        except KeyboardInterrupt:
            _stop("Stopped.", INTERRUPTED)


@contextmanager
def _ctrl_c_kept() -> Iterator[None]:
    """DuckDB turns a KeyboardInterrupt into other errors, so the signal itself is noted."""
    pressed = []

    def note(*_: object) -> None:
        pressed.append(True)
        raise KeyboardInterrupt

    if (
        is_ours := signal.getsignal(SIGINT) is signal.default_int_handler
        and current_thread() is main_thread()
    ):
        signal.signal(SIGINT, note)
    try:
        yield
    except Exception:
        if pressed:
            raise KeyboardInterrupt from None
        raise
    finally:
        if is_ours:
            signal.signal(SIGINT, signal.default_int_handler)


def _stop(message: str, status: int) -> NoReturn:
    click.echo(message, err=True)
    sys.exit(status)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="misheard", message="misheard %(version)s")
def main() -> None:
    """Whom your speech model fails, how sure you can be, why, and whether the next model fixes it.

    \b
    Examples:
      misheard demo
      misheard init test.csv old.csv new.csv
      misheard run study.yml
      misheard compare old new
    """
    gc.set_threshold(50_000)  # imports make many objects and little garbage
    os.environ.setdefault(*BLAS_WITHOUT_SPINNING)
    atexit.register(_skip_last_collection)


def _skip_last_collection() -> None:
    """The system takes all memory back anyway. But triton, which torch loads, would list it all as leaked."""
    if "torch" not in sys.modules:
        gc.freeze()
