"""The look that the drawings share."""

import zlib

TEXT = (
    "margin:.8em 0;padding:.3em .5em;"
    "font:15px/1.5 system-ui,sans-serif;color:#1b1b1b;background:#fff"
)


def colour_of(entity_type: str) -> str:
    return f"hsl({zlib.crc32(entity_type.encode()) % 360},75%,82%)"
