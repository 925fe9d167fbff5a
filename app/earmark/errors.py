"""The errors that a user can cause. Each message names the cause and needs no traceback.

EarmarkError
├── InputError      a file, a flag or a setting
├── BundleError     a bundle that is missing, damaged or too new
├── RequestError    an opening, a reply or an edit that does not fit the catalogue or the action
└── FinishedError   a reply to a conversation that has ended
"""


class EarmarkError(Exception):
    """The root of the tree."""


class InputError(EarmarkError):
    """A file, a flag or a setting cannot be used."""


class BundleError(EarmarkError):
    """A bundle cannot be read or written."""


class RequestError(EarmarkError):
    """An opening, a reply or an edit does not fit. Nothing has changed."""


class FinishedError(EarmarkError):
    """The conversation has ended and takes no such reply."""
