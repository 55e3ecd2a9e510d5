"""Regions and garbage collections of CPython, for pptop. Import it, and collections are marked.

    with pptop.region("parse", units=len(text)):
        ...

Try `pptop stat -- python3 pptop.py`. Without pptop this module does nothing.
"""

import contextlib
import ctypes
import gc
import json
import os
from collections.abc import Iterator

# pptop says where libpptop is. PyDLL keeps the interpreter's lock during the calls.
_library = ctypes.PyDLL(os.environ.get("PPTOP_LIBRARY"))
ACTIVE = hasattr(_library, "pptop_region_begin")


@contextlib.contextmanager
def region(name: str, units: int = 0) -> Iterator[None]:
    """Regions nest by thread, so do not hold one across an `await` or a `yield`."""
    if not ACTIVE:
        yield
        return
    encoded = name.encode()
    _library.pptop_region_begin(encoded)
    try:
        yield
    finally:
        _library.pptop_region_units(ctypes.c_uint64(units))
        _library.pptop_region_end(encoded)


def _on_collection(phase: str, _details: dict[str, int]) -> None:
    (_library.pptop_gc_begin if phase == "start" else _library.pptop_gc_end)()


if ACTIVE:
    gc.callbacks.append(_on_collection)

if __name__ == "__main__":
    text = json.dumps([{"id": number, "tags": [number]} for number in range(50_000)])
    for _ in range(5):
        with region("parse", units=len(text)):
            json.loads(text)
