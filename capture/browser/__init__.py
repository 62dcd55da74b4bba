"""The installed Chromium or Chrome, driven by Playwright, with a profile that never reaches the disk."""
