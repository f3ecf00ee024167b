"""Which of a relation's two arguments is the head, by the names of their roles."""

import re

_USUAL_ROLES = {
    *(("head", "tail"), ("head", "child"), ("head", "dependent"), ("governor", "dependent")),
    *(("subject", "object"), ("subj", "obj"), ("source", "target"), ("from", "to")),
}
NUMBERED = re.compile(r"(?P<stem>.*?)(?P<number>\d{1,9})")


def precedes(first: str, second: str) -> bool:
    a, b = NUMBERED.fullmatch(first), NUMBERED.fullmatch(second)
    if a and b and a["stem"].lower() == b["stem"].lower():
        return int(a["number"]) < int(b["number"])
    return (first.lower(), second.lower()) in _USUAL_ROLES
