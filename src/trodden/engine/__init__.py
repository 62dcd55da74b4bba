"""Runs recipes: encoding, cookies, redirects, signing in, judging answers, paging, and the rule for repeats.

It does no I/O of its own: a `Session` is given a function that sends one request. Exported clients are made from this
very source, so it runs on Python 3.11, and imports only the standard library and, once it meets HTML, selectolax.
"""
