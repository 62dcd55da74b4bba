"""Finding, showing and correcting the sites and routes that were learned."""
