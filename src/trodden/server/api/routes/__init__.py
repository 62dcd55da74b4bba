"""One router for each subject. A route parses, calls one function and answers with a struct."""
