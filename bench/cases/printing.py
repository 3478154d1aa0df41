import resource
import sys
from dataclasses import dataclass

from flowscope import campaign, inline


@dataclass
class Settings:
    lines: int


@campaign(name="printing", backends={"here": inline()})
def printing(settings: Settings) -> dict[str, float]:
    for line in range(settings.lines):
        print(str(line).ljust(399, "."))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return {"peakMb": peak / 2 ** (20 if sys.platform == "darwin" else 10)}
