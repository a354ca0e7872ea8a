"""Live feeds: lines of text in, messages out."""
