"""The cube unit. `asc` offers all that is listed here."""

__all__: list[str] = []
