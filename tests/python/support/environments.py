"""Python environments for programs whose requirements differ from Misheard's."""

import shutil
import subprocess
import sys
from pathlib import Path


def environment(folder, *requirements):
    """Install into a new environment, with uv where there is one. Returns its folder of programs."""
    python = folder / "bin" / "python"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    if uv := shutil.which("uv", path=Path(sys.executable).parent) or shutil.which("uv"):
        install = [uv, "pip", "install", "--python", python]
    else:
        install = [sys.executable, "-m", "pip", "--python", python, "install"]
    subprocess.run([*install, "--quiet", *requirements], check=True)
    return python.parent
