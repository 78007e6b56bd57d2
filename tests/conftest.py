import ctypes
import sys
from pathlib import Path

# A wheel that is imported first would load the host's libstdc++, which is too old for conda-forge's SciPy.
ctypes.CDLL(str(Path(sys.base_prefix) / "lib/libstdc++.so.6"))
