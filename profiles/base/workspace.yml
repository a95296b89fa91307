# Spaces, and the tools that work in them.
