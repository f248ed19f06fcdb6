"""The parts that a person sees and hears."""
