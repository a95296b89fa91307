# Commands, sessions, the tool pipeline and the agent loop.
