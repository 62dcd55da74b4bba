"""What the tests and the benchmarks both run on: real servers and processes, and made-up visits."""
