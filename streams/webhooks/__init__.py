"""Alerts as signed HTTP requests, following the Standard Webhooks specification."""

from .delivery import deliver_webhooks
from .endpoints import Endpoint, read_endpoints

__all__ = ["Endpoint", "deliver_webhooks", "read_endpoints"]
