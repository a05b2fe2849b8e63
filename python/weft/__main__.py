"""python -m weft is the weft command."""

import os
import sys

from ._library import PREFIX

os.execv(PREFIX / "bin" / "weft", ["weft", *sys.argv[1:]])
