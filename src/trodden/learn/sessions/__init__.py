"""Recording sessions. Each is one supervisor process, which owns a proxy and perhaps a browser.

The interfaces call `client`, which is quick to import and talks to the supervisor over an owner-only socket.
"""
