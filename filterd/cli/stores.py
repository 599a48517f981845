"""Where the settings say that reports are kept."""

from platformdirs import user_data_path

from filterd.policy.feedback.file import FileStore
from filterd.policy.feedback.store import Store
from filterd.settings import Settings


def open_store(settings: Settings) -> Store:
    """The topic if one is set, and otherwise a file. Raises FilterdError."""
    if settings.feedback_topic:
        from filterd.stream.feedback import TopicStore

        return TopicStore(settings, settings.feedback_topic)
    return FileStore(settings.feedback_file or str(user_data_path("filterd") / "feedback.jsonl"))
