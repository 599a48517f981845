"""Why a request gets no decision."""


class Refusal(Exception):
    """The reason goes into the answer and the log, so it quotes nothing from the request."""

    def __init__(self, status: int, reason: str, field: str | None = None) -> None:
        super().__init__(reason)
        self.status = status
        self.reason = reason
        self.field = field
