"""Runs: calls that can pause for an answer, and that outlast the process. The interfaces call `lifecycle` and `egress`.

A run's row is the truth. While the run works, one thread, its attempt, owns it. Every save checks the revision that
was read, so an attempt whose run was cancelled or taken over can neither save nor send a write.
"""
