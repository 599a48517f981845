"""The Kafka loop, and a thin adapter for each client."""
