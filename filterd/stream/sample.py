"""A random sample of the texts in the input topic."""

import heapq
from collections.abc import Iterator

from filterd.policy.decoding import Decoder
from filterd.settings import Settings
from filterd.stream.scan import latest_records
from filterd.text.limits import MAX_TEXT_BYTES


def sample_texts(settings: Settings, count: int, last: int) -> list[str]:
    """Each distinct text has the same chance, so that one bulk sending cannot fill the sample."""
    # Those with the highest hashes, which Python salts anew in each process.
    heap: list[tuple[int, str]] = []
    kept: set[str] = set()
    for text in _texts(settings, last):
        if text not in kept:
            kept.add(text)
            heapq.heappush(heap, (hash(text), text))
            if len(heap) > count:
                kept.remove(heapq.heappop(heap)[1])
    return [text for _, text in sorted(heap)]


def _texts(settings: Settings, last: int) -> Iterator[str]:
    decoder = Decoder(settings.format, settings.fields)
    for record in latest_records(settings, last):
        text = decoder.decode([record.value or b""])[0].text
        if text.strip() and len(text.encode("utf-8", "surrogatepass")) <= MAX_TEXT_BYTES:
            yield text
