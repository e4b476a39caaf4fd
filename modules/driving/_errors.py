"""What ends a drive early."""

from graph_store import TourgraphError


class CannotDriveError(TourgraphError):
    """The message is for speaking."""


class LostError(CannotDriveError):
    """Odometry cannot be trusted any more."""


class UnclearError(CannotDriveError):
    """The message asks for the order again."""
