"""Publishing a site: its review, the two gates, and sending its manifest."""
