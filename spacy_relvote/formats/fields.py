"""Which column or key holds what. Letter case, spaces and punctuation in a name do not count."""

import unicodedata
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from typing import Any

from ..errors import RelvoteError
from .settings import Ambiguity


class Fields:
    """Finds each role under the name that `--fields` has `given` it, or else under a `usual` one.

    A given name may be a column's number, from 1. A table needs all the roles of one of the
    `required` groups, and those that were given.
    """

    def __init__(
        self,
        usual: Mapping[str, Sequence[str]],
        given: Mapping[str, str],
        required: Sequence[Sequence[str]] = (("text",),),
    ) -> None:
        check_roles(given, usual)
        self.usual, self.given, self.required = usual, given, required
        self._names: dict[tuple[str, ...], dict[str, str]] = {}

    def pick(self, item: Mapping[str, Any]) -> dict[str, Any]:
        """The values of an object by role, less the nulls."""
        if (names := self._names.get(keys := tuple(item))) is None:
            names = {role: keys[column] for role, column in self.locate(keys).items()}
            if len(self._names) < 1000:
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
            for wanted in [given] if given else self.usual[role]:
                alike = [n for n in columns.get(name_key(wanted), ()) if given or n not in taken]
                if not alike and wanted.isdecimal() and 0 < int(wanted) <= len(names):
                    alike = [int(wanted) - 1]
                if alike:
                    found[role] = [n for n in alike if names[n] == wanted] or alike
                    taken.update(alike)
                    break
        return found

    def locate(self, names: Sequence[str]) -> dict[str, int]:
        found = self.candidates(names)
        for role, (first, *others) in found.items():
            if others:
                raise Ambiguity(
                    f"columns {first + 1} and {others[0] + 1} are both named "
                    f"{names[first].strip()!r}. Choose with --fields {role}={first + 1} or "
                    f"--fields {role}={others[0] + 1}"
                )
        return {role: columns[0] for role, columns in found.items()}

    def missing(self, found: Collection[str]) -> list[str]:
        groups = ([r for r in (*self.given, *group) if r not in found] for group in self.required)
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
