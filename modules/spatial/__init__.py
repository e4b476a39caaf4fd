"""The modules that make places, paths and maps of poses."""
