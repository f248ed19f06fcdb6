"""The page on which people meet the robot."""
