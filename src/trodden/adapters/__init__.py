"""trodden inside other browser tools. Each module needs its tool, which is no dependency of trodden."""
