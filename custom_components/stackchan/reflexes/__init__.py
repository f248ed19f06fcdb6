"""Small state machines that make the body alive without a model."""
