"""A prepared corpus as a dataset on the Hub: its card, what a push may send, and the push."""
