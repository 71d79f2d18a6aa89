"""The one reader of delimited text and workbooks, for corpora, documents and ratings alike."""
