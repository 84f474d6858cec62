"""The file and channel that a recipe's audio command would read. The command itself is never run."""

import re
from pathlib import PurePath
from typing import NamedTuple

_TOKEN = re.compile(r"""\||(?:"[^"]*"|'[^']*'|[^\s|"']+)+""")
_SPACE = "\0"  # between tokens, which may hold real spaces
# What each program may be told without changing the sound or its times. Any other word is the file.
_SOX_RATE = r"(rate( -\w)* [\d.]+k?|channels 1|dither|remix (-|1,2|1-2))"
_PROGRAMS = {
    "cat": "",
    "flac": r"-[cdsf]+|--(decode|stdout|silent|totally-silent)|-o -",
    "sph2pipe": r"-f \w+|-[pua]|-c (?P<from_1>[12])",
    "sox": rf"-[tbcer] [\w.-]+|-[trbc]\w+|-[RDGqLsw2]|-V\d?|{_SOX_RATE}|remix (?P<from_1>[1-9]\d?)",
    "ffmpeg": r"-(i|y|vn|nostdin|hide_banner)|-(ar|ac|ab|f|acodec|c:a|v|loglevel|sample_fmt|threads) \w+"
    r"|(-map_channel 0\.0\.|-(af|filter:a|filter_complex) pan=(mono|1c)\|(c0|FC)=c)(?P<from_0>\d+)",
}
_PIPES = r"-|pipe:[01]?|/dev/std(in|out)"
_OPTIONS = {
    program: re.compile(rf"(?<={_SPACE})({options}|{_PIPES}){_SPACE}".replace(" ", _SPACE))
    for program, options in _PROGRAMS.items()
}


class Audio(NamedTuple):
    file: str | None
    channel: int | None = None
    """From 0; None for all channels, mixed."""


def audio_of(command: str) -> Audio:
    """No file unless every step only converts it or picks a channel: speed, noise or a cut is other audio."""
    if re.search(r"[$`;&<>]", command := command.replace("2>/dev/null", "")):
        return Audio(None)
    files: list[str] = []
    channels = []
    tokens = (re.sub("[\"']", "", token) for token in _TOKEN.findall(command.strip("| ")))
    for step in _SPACE.join(tokens).split(f"{_SPACE}|{_SPACE}"):
        program, _, words = step.replace("=FL", "=c0").replace("=FR", "=c1").partition(_SPACE)
        if not (options := _OPTIONS.get(PurePath(program).name)):
            return Audio(None)
        words = f"{_SPACE}{words}{_SPACE}"
        for option in options.finditer(words):
            named = option.groupdict()
            channels += [
                int(named[f"from_{first}"]) - first for first in (0, 1) if named.get(f"from_{first}")
            ]
        files += filter(None, options.sub("", words).split(_SPACE))
    return Audio(files[0], channels[0] if channels else None) if len(files) == 1 else Audio(None)
