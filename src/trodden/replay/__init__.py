"""The engine at work for a workspace: with the vault, real connections, look-ups by name, masking and receipts."""
