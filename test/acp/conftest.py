from basics import dshc, model  # noqa: F401
