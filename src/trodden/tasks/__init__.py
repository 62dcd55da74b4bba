"""From a task's words to data, by the cheapest way that answers. `ladder` has the order, and the rest are its rungs."""
