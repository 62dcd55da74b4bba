"""A sample shop and a recording of it, for `trodden demo` and the tests."""
