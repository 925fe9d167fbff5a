"""From the bytes of a file to a table of text, and from its columns to facets and likings."""
