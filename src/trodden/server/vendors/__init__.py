"""The APIs of Exa, Tavily and Firecrawl, as their own clients speak them. `service.web` does the work."""
