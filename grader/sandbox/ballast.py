"""Imported first in the fork server, so that Python's heap lies in one piece.

Otherwise each library that is loaded lands between two parts of it, and `compacting` cannot
put those in huge pages.
"""

import sys

if sys.platform == "linux":
    # One survivor keeps a part of the heap from being given back. The rest is used again.
    _SURVIVORS = [bytes(400) for _ in range(6500)][::1000]
    _ROOM_FOR_A_HUGE_PAGE = bytes(2 << 20)
