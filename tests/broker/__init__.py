"""Kafka brokers for tests, and a gateway's view of them."""
