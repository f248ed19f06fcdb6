"""Speech servers: one module per protocol, and what they share."""
