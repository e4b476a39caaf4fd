"""What a running program tells its operator: logs, metrics, and its state for systemd."""
