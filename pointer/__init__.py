"""Points a robot at Home Assistant over USB, by changing one of its settings."""
