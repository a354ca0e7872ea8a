"""One command a module, named after it. Heavy imports go inside the command, which keeps `--help` quick."""
