"""From what a caller gave to the request that is sent. Nothing here sends or stores anything."""
