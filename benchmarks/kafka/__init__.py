"""The daemon on Apache Kafka, beside the loops that one could write instead. Needs Linux."""
