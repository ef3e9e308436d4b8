"""cron-swarm: a tree of AI agents, run by cron. Python imports are private."""

__version__ = "0.3.0"
