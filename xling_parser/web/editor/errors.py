"""Why a change was not made. The messages are shown on the page as they stand."""


class Refusal(Exception):
    """The change makes no sense, such as a word that heads itself."""


class Conflict(Exception):
    """The sentence is no longer what the page shows: another tab or program has changed it."""
