"""Every operation through every interface, beside its peers: python -m benchmarks.speed."""
