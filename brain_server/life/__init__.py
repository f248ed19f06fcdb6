"""One character's inner life: vitals, bond, routines, reaching out and safety."""

from .service import Life, Report

__all__ = ["Life", "Report"]
