"""HTML: one parse, one walk that gives every visible block, and a choice among those blocks."""
