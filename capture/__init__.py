"""Traffic in, as exchanges: from files, from the proxy and from the browser."""
