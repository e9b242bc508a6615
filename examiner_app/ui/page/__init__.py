"""The page view and the light box, with their tools."""
