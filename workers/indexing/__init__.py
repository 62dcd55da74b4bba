"""From a sealed capture to a site's routes: extract, seal the secrets, merge, build the graph, and commit once."""
