"""Run as `python -m brain_server`."""

from .cli import main

main()
