"""Data and mathematics: frames, events, geometry, formations and forests."""
