"""Readers of finished recordings, and the decoders that live feeds share with them."""
