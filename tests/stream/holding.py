import math

from filterd.policy.policy import Policy
from tests.policy.stated_model import StatedModel


class HoldingPolicy(Policy):
    """Holds the message "wait" back until it is told to let go."""

    def __init__(self):
        super().__init__(StatedModel())
        self.waiting = []
        self.let_go = False
        self.crash = False

    def decide(self, messages, origins, now):
        if self.crash and now != math.inf:
            raise SystemError
        pairs = [*self.waiting, *zip(messages, origins, strict=True)]
        keep = not (self.let_go or now == math.inf)
        self.waiting = [pair for pair in pairs if keep and pair[0].text == "wait"]
        ready = [pair for pair in pairs if not (keep and pair[0].text == "wait")]
        return super().decide([pair[0] for pair in ready], [pair[1] for pair in ready], now)

    def held(self):
        return [origin for _, origin in self.waiting]
