"""Measurements. Run each as `python -m benchmarks.NAME`; it prints a Markdown table."""
