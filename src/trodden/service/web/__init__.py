"""Sites as documents at URLs, for programs that were written for a browser or a scraping service. It only reads."""
