"""Cleave beside its peers. Run bench.embedded, bench.footprint or bench.cluster with python3 -m."""
