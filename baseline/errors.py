"""The error every baseline raises for input it cannot use."""


class BaselineError(Exception):
    """Input the baseline cannot use. The message names the cause and the remedy."""
