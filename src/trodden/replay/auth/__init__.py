"""What a call carries from the vault, and how it gets a new login."""
