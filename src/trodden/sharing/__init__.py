"""Everything about sharing: screening, the manifest, the publish gates and the registry."""
