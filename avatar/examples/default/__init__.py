"""The face that robots wear until they are given another."""
