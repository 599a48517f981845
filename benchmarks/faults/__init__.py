"""The daemon on Apache Kafka, under faults. docs/failures.md has the method and the figures."""
