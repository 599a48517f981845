"""The adapter for kafka-python."""

from filterd.stream.kafka_python.cluster import KafkaPythonCluster
from filterd.stream.kafka_python.reader import KafkaPythonReader
from filterd.stream.kafka_python.scanner import KafkaPythonScanner
from filterd.stream.kafka_python.writer import KafkaPythonWriter

open_cluster = KafkaPythonCluster
open_reader = KafkaPythonReader
open_scanner = KafkaPythonScanner
open_writer = KafkaPythonWriter
