FROM python:3.11-slim

COPY requirements-translate.txt hf_bantu-*.whl /tmp/
RUN pip install --no-cache-dir --requirement /tmp/requirements-translate.txt \
    && pip install --no-cache-dir --no-deps /tmp/hf_bantu-*.whl

# A Space runs as user 1000, who needs a home for the model's cache.
RUN useradd --create-home --uid 1000 user
USER user
WORKDIR /home/user

# A Space's basic hardware has two cores, on a host that reports many more.
ENV OMP_NUM_THREADS=2 PORT=7860 HOST=0.0.0.0
# It is a demo, so --public opens it to all, with no key.
CMD exec hf-bantu serve "hf:${MODEL:?Set the variable MODEL to OWNER/NAME}" --host "$HOST" --port "$PORT" --public
