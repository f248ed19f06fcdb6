FROM python:3.14-slim

# Supervisor builds from this folder alone, so the source comes from the release's tag.
ARG BUILD_VERSION
ADD https://github.com/OWNER/REPOSITORY/archive/refs/tags/v${BUILD_VERSION}.tar.gz /source.tar.gz
RUN mkdir /source \
    && tar -xzf /source.tar.gz -C /source --strip-components=1 \
    && pip install --no-cache-dir --no-deps -r /source/requirements/runtime.txt /source \
    && rm -r /source

COPY run.py /run.py
CMD ["python", "/run.py"]
