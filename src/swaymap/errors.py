"""The one error that users are meant to see."""


class SwaymapError(ValueError):
    """A mistake in the input or the request. The message names the cause and, where known, the file and row."""
