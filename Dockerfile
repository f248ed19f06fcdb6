FROM python:3.14-slim

COPY requirements/runtime.txt /source/
RUN pip install --no-cache-dir --no-deps -r /source/runtime.txt

COPY . /source
RUN pip install --no-cache-dir --no-deps /source \
    && useradd --uid 1000 --create-home brain \
    && install -d -o brain -g brain -m 700 /data

USER 1000
# The brain's folder is then /data/stackchan-brain, and its models are in /data/cache.
ENV XDG_DATA_HOME=/data XDG_CACHE_HOME=/data/cache
VOLUME /data
EXPOSE 8791
HEALTHCHECK --start-period=60s CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8791, timeout=5); c.request('GET', '/health'); exit(c.getresponse().status != 200)"]
ENTRYPOINT ["stackchan-brain"]
CMD ["serve", "--host", "0.0.0.0"]
