# Keys, the HTTP client and the model providers.
