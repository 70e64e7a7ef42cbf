"""Drives the lab and hbsh, for the integration tests and the benchmarks."""
