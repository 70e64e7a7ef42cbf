"""The trials of test_limits.py."""
