"""From a finished run to something that others can use: its card, the Hub, an export."""
