"""From a response to data, or to the reason why it is none. Nothing here sends or stores anything."""
