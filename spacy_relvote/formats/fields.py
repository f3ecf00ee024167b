"""Which column or key holds what. Letter case, spaces and punctuation in a name do not count."""

import unicodedata
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from typing import Any

from ..errors import RelvoteError
from .settings import Ambiguity

_MOST_KEPT = 1000


class Fields:
    """Finds each role under the name that `--fields` has `given` it, or else under a `usual` one.

    A given name may be a column's number, from 1. A table needs all the roles of one of the
    `required` groups, and those that were given, unless they are `optional`. It is unclear which
    is meant if two of a role's `rivals` are there.
    """

    def __init__(
        self,
        usual: Mapping[str, Sequence[str]],
        given: Mapping[str, str],
        required: Sequence[Sequence[str]] = (("text",),),
        *,
        optional: Collection[str] = (),
        rivals: Mapping[str, Sequence[str]] | None = None,
    ) -> None:
        check_roles(given, usual)
        self.optional, self.rivals = optional, rivals or {}
        # Of all that was located: the roles, the names, and the names that have no role.
        self.found: set[str] = set()
        self.names: dict[str, None] = {}
        self.unused: dict[str, None] = {}
        self.usual, self.given, self.required = usual, given, required
        self._keys = {role: {*map(name_key, names)} for role, names in usual.items()}
        self._names: dict[tuple[str, ...], dict[str, str]] = {}

    def pick(self, item: Mapping[str, Any]) -> dict[str, Any]:
        """The values of an object by role, less the nulls."""
        if (names := self._names.get(keys := tuple(item))) is None:
            names = {role: keys[column] for role, column in self.locate(keys).items()}
            if len(self._names) < _MOST_KEPT:
                self._names[keys] = names
        return {role: item[name] for role, name in names.items() if item[name] is not None}

    def candidates(self, names: Sequence[str]) -> dict[str, list[int]]:
        """The columns that could hold each role. None serves two roles."""
        columns: dict[str, list[int]] = {}
        for column, name in enumerate(names):
            columns.setdefault(name_key(name), []).append(column)
        found: dict[str, list[int]] = {}
        taken: set[int] = set()
        for role in dict.fromkeys([*self.given, *self.usual]):
            given = self.given.get(role)
            if not given and self._keys[role].isdisjoint(columns):
                continue
            for wanted in [given] if given else self.usual[role]:
                alike = [n for n in columns.get(name_key(wanted), ()) if given or n not in taken]
                if not alike and wanted.isdecimal() and 0 < int(wanted) <= len(names):
                    found[role] = [int(wanted) - 1]
                if alike:
                    found[role] = [n for n in alike if names[n] == wanted] or alike
                    taken.update(alike)
                    break
        return found

    def locate(self, names: Sequence[str]) -> dict[str, int]:
        found = self.candidates(names)
        for role, columns in found.items():
            if len(columns) > 1:
                one, other = (column + 1 for column in columns[:2])
                raise Ambiguity(
                    f"columns {one} and {other} are both named "
                    f"{names[one - 1].strip()!r}. Choose with --fields {role}={one} or "
                    f"--fields {role}={other}"
                )
        located = {role: columns[0] for role, columns in found.items()}
        unused = [name for n, name in enumerate(names) if n not in located.values()]
        for role in (self.rivals.keys() & located.keys()) - self.given.keys():
            if others := [name for name in unused if name_key(name) in self.rivals[role]]:
                first, second = names[located[role]].strip(), others[0].strip()
                raise Ambiguity(
                    f"either {first!r} or {second!r} could be the {role}. Choose with --fields "
                    f"{role}={first} or --fields {role}={second}"
                )
        self.found.update(located)
        if len(self.names) < _MOST_KEPT:
            self.names |= dict.fromkeys(names)
            self.unused |= dict.fromkeys(name for name in unused if name.strip())
        return located

    def missing(self, found: Collection[str]) -> list[str]:
        given = [role for role in self.given if role not in self.optional]
        groups = ([r for r in (*given, *group) if r not in found] for group in self.required)
        fewest: list[str] = min(groups, key=len)
        return [*dict.fromkeys(fewest)]

    def locate_all(self, names: Sequence[str]) -> dict[str, int]:
        """As `locate`, for the header of a table, which must have the required roles."""
        found = self.locate(names)
        if missing := self.missing(found):
            wanted = ", ".join(repr(self.given.get(role, role)) for role in missing)
            raise RelvoteError(
                f"it has no column {wanted}, only {str([*names])[:300]}. Say which to read with "
                f"--fields {','.join(f'{role}=NAME' for role in missing)}"
            )
        return found


def check_roles(given: Collection[str], roles: Collection[str]) -> None:
    if unknown := [role for role in given if role not in roles]:
        choices = f"Its roles are {', '.join(roles)}" if roles else "It has no fields to choose"
        raise Ambiguity(f"--fields has the role '{unknown[0]}', which the format lacks. {choices}.")


@lru_cache(4096)
def name_key(name: str) -> str:
    """What two spellings of a name share: `Head Type`, `head_type` and `headType`."""
    folded = unicodedata.normalize("NFKC", str(name)).casefold()
    return "".join(filter(str.isalnum, folded)) or folded.strip()
