"""Live analysis of soccer tracking data."""
