"""Integration with the host: timers, the foreground scheduler, notifications and the log."""
