"""How a service fails."""

from graph_store import TourgraphError


class ServiceUnavailableError(TourgraphError):
    """The service cannot work now. The request itself is fine, so its work is kept for later."""


class DeadlineError(TourgraphError):
    """The service did not finish in the time that it was given."""


class PromptTooLongError(TourgraphError):
    """The prompt and the longest allowed reply do not fit in the model's context."""


class ReplyCutError(TourgraphError):
    """The model did not get to the end of its reply. The pieces so far are its beginning."""
