"""Items, their facets and users' interactions, and the files that they come from."""
