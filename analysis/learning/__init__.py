"""Training and scoring the engine on labelled matches."""
