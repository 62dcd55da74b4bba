"""Bringing logins into the vault: accounts, saved passwords and a browser's cookies."""
