"""How the robot finds a server and talks to it."""
