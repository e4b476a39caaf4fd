"""The root exception and the store's refusals."""


class TourgraphError(Exception):
    """Something that the user can fix. The message names the cause."""


class InvalidChangeError(TourgraphError):
    """A change that the store refuses whole."""


class StoreError(TourgraphError):
    """The store cannot be opened, read or written."""


class StoreBusyError(StoreError):
    """Another process is writing to the store."""
