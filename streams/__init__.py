"""Files, Kafka and Redis."""
