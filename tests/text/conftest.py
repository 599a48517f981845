import pytest

from filterd.text.reader import new_page, read_words
from tests import samples


@pytest.fixture(scope="session")
def read():
    """A text as it is folded, and its words."""
    reader = samples.model().scorer.reader
    page = new_page()
    return lambda text: read_words(reader, text, page)
