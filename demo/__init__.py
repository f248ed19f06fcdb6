"""A real Home Assistant, the brain and a virtual robot, all on loopback.

`scripts/demo` runs this package. End-to-end tests and benchmarks reuse its parts.
"""
