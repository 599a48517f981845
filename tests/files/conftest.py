import pytest


@pytest.fixture
def saved(tmp_path):
    """Write a file, and return its path."""

    def save(content, name="messages.csv", encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return str(path)

    return save
