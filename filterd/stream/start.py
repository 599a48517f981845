"""Where a new consumer group starts.

The choice is committed once, as the group's first offsets. A client's own "latest" would apply
again to each added partition and after each expired offset, and skip messages there.
"""

import logging
import time
from collections.abc import Collection
from contextlib import suppress

from filterd.errors import FilterdError
from filterd.settings import Settings
from filterd.stream.client import Cluster, Unanswered

log = logging.getLogger(__name__)


def forwards(settings: Settings) -> bool:
    return bool(settings.passed_topic or settings.blocked_topic or settings.review_topic)


def _is_new(cluster: Cluster, settings: Settings, partitions: Collection[int]) -> bool:
    """A cluster's first question about a group is refused, while it sets up their topic."""
    deadline = time.monotonic() + settings.connect_timeout
    while time.monotonic() < deadline:
        with suppress(Unanswered):
            return not cluster.committed(partitions)
        time.sleep(0.2)
    return not cluster.committed(partitions)


def fix_start(cluster: Cluster, settings: Settings, partitions: Collection[int]) -> None:
    if not ((settings.start_from or forwards(settings)) and _is_new(cluster, settings, partitions)):
        return
    ends = cluster.edges(partitions, latest=True)
    starts = cluster.edges(partitions, latest=False)
    waiting = sum(max(ends[number] - starts[number], 0) for number in partitions)
    if waiting and not settings.start_from:
        raise FilterdError(
            f"The group {settings.group} is new, and {settings.input_topic} already holds about "
            f"{waiting:,} records, which would be forwarded. Say --start-from latest to skip "
            "them, or --start-from earliest to forward them."
        )
    skip = settings.start_from == "latest"
    try:
        cluster.commit(ends if skip else starts)
    except Unanswered as error:
        # Of several processes that start together, one is first.
        if _is_new(cluster, settings, partitions):
            raise FilterdError(f"Cannot set where {settings.group} starts: {error}") from None
    else:
        verb = "skips" if skip else "reads"
        log.info("The new group %s %s %d earlier records.", settings.group, verb, waiting)
