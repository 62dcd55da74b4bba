"""Deciding whether a route reads, writes or signs in. It is a read only on evidence.

`signs` notes what each recorded call showed, and `routes` weighs the signs of all of a route's calls.
`requests` judges a request that has not been sent, of which only its wording is known.
"""
