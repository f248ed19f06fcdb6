"""Faces that come with the pipeline."""
