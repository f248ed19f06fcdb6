"""Thinking: a persona, engines tried in order, tools and history."""
