"""The control: filterd, patched to commit each record as soon as it is read."""

from filterd.cli.app import main
from filterd.stream.client import Checkpoint
from filterd.stream.confluent.reader import ConfluentReader
from filterd.stream.kafka_python.reader import KafkaPythonReader


def _committing(poll):
    def poll_and_commit(reader, timeout):
        records = poll(reader, timeout)
        if records:
            reader.commit({record.partition: Checkpoint(record.offset + 1) for record in records})
        return records

    return poll_and_commit


if __name__ == "__main__":
    for kind in (ConfluentReader, KafkaPythonReader):
        kind.poll = _committing(kind.poll)
    main()
