"""Exchanges to evidence, and evidence to routes. Pure: no clock, disk or network."""
