"""The jitted half: placing models, and the shots among them."""
