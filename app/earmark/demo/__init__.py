"""The built-in demo: real dishes with model-labelled facets, and simulated diners."""
