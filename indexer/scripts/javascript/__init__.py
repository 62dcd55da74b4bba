"""What an expression in a bundle may evaluate to, worked out from its syntax tree. Nothing is run."""
