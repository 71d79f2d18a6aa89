"""Finding text: local files, archives, the Hub and OPUS."""
