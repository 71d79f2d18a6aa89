"""From a mixture of pairs to batches, through `Seq2SeqTrainer`, to weights."""
