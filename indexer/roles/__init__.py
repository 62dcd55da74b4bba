"""Deciding whether a route reads, writes or signs in. It is a read only on evidence.

`signs` notes what each recorded call showed, and `routes` weighs the signs of all of a route's calls.
A request that has not been sent is judged by its wording in `requests`, and by the site's routes in `known`.
"""
