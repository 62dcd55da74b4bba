"""Exploring a site with nobody at the browser.

It learns in four ways: from the calls that pages make, from scripts and the chunks that they name, from what scrolling,
clicking and searching set off, and from the documents themselves.
"""
