"""The adapter for confluent-kafka."""

from filterd.stream.confluent.cluster import ConfluentCluster
from filterd.stream.confluent.reader import ConfluentReader
from filterd.stream.confluent.scanner import ConfluentScanner
from filterd.stream.confluent.writer import ConfluentWriter

open_cluster = ConfluentCluster
open_reader = ConfluentReader
open_scanner = ConfluentScanner
open_writer = ConfluentWriter
