"""`python -m pointer`."""

from .cli import main

raise SystemExit(main())
