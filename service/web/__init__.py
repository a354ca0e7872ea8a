"""The HTTP API and the dashboard, over the Redis store."""
