"""Arguments that several functions take."""

import json
import operator
import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

Path = str | os.PathLike[str]
Settings = Mapping[str, Any]


def settings_json(settings: Settings | None) -> str:
    def plain(value: Any) -> Any:
        return value.item() if isinstance(value, np.generic) else os.fspath(value)

    return json.dumps(dict(settings or {}), default=plain, allow_nan=False)


def settings_within(sections: Sequence[str], settings: Settings | None) -> str:
    """The same, but it refuses a setting outside these sections, which would have no effect."""
    for path in settings or {}:
        if str(path).lower().partition(".")[0] not in sections:
            raise ValueError(f"{path} would have no effect here, where only these are read: {', '.join(sections)}")
    return settings_json(settings)


def count(name: str, value: int, least: int = 0) -> int:
    """Refuses a whole number that is out of range, and says which it is."""
    most = 2**32 - 1
    if not least <= operator.index(value) <= most:
        raise ValueError(f"{name} is {value}, but must be from {least} to {most}")
    return value


def optional_count(name: str, value: int | None, least: int = 0) -> int | None:
    return None if value is None else count(name, value, least)
