"""The kernels of live games, which stand a few units and list their shots for the tracer."""
