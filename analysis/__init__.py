"""Work across whole matches."""
