"""Tables measured in inches.

`model` holds a table as plain values, and `readers` make one. `sight` answers what can be seen on
it, and `moves` where a model can go. Each imports only from those named before it.
"""
