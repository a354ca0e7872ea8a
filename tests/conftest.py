import signal

from hypothesis import HealthCheck, settings

pytest_plugins = ["support.servers"]

# A suite that was started in the background would pass on its deafness to Ctrl-C to the commands that it runs.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=40, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
