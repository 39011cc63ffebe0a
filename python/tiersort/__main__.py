"""`python -m tiersort` runs the command."""

import os
import signal
import subprocess
import sys

from ._executable import executable

if __name__ == "__main__":
    command = [executable(), *sys.argv[1:]]
    if sys.platform == "win32":
        # There is no exec. Ctrl-C reaches the command too, which needs a moment to clean up.
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)
