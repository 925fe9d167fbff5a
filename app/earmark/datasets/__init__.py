"""Published data sets, turned into the layout of the benchmarks."""
