"""What calls leave behind: receipts, and the reliability of routes."""
