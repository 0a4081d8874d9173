"""One client per third-party service. Responses are cached, and a failure never ends the run."""
