"""The recording proxy: an addon for mitmproxy, and a mitmproxy to run it in."""
