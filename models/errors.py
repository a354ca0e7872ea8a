"""Failures that a user can act on. The command line prints each as one line."""


class PitchwireError(Exception):
    """Something outside the input went wrong, such as a missing server."""


class InputError(PitchwireError, ValueError):
    """A file, message or option cannot be used as given."""
