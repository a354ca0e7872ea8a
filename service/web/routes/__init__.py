"""The routes, a module for each subject. Their docstrings are the OpenAPI description."""
