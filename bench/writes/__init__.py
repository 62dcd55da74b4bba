"""Repeating recorded writes on other objects, and reading back what they did."""
