"""Typed values and errors. Nothing here touches the clock, the disk or the network."""
