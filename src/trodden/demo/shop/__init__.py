"""Switchback Supply: a small web shop with made-up data, and one of each thing that makes a site hard to learn."""
