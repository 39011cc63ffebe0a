"""Finding the command that was installed with this module."""

import functools
import sys
from importlib import metadata
from pathlib import Path

from ._results import Error

NAME = "tiersort.exe" if sys.platform == "win32" else "tiersort"


@functools.cache
def executable() -> str:
    """The path of the tiersort command. It need not be on the PATH."""
    packages = Path(__file__).parents[1]
    # `pip install --target` moves the command here, after it has recorded another place.
    places = [packages / "bin" / NAME]
    for installed in metadata.distributions(name="tiersort"):
        places += [Path(file.locate()) for file in installed.files or [] if file.name == NAME]
    for place in places:
        if place.is_file():
            return str(place.resolve())
    raise Error(f"the command that belongs to {packages / 'tiersort'} is missing", help=["install tiersort again"])
