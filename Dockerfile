FROM python:3.11-slim

COPY . /opt/fera/source
RUN python3 -m venv /opt/fera/venv \
    && /opt/fera/venv/bin/pip install --no-cache-dir \
        --constraint /opt/fera/source/constraints.txt "/opt/fera/source[postgres,s3]"
RUN install --directory --owner 10001 --group 10001 --mode 700 /var/lib/fera

ENV PATH=/opt/fera/venv/bin:$PATH FERA_DATA_DIR=/var/lib/fera
WORKDIR /var/lib/fera
USER 10001:10001
VOLUME /var/lib/fera
EXPOSE 8000

# Unlike urllib, http.client ignores any proxy that Docker passes in.
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s \
    CMD ["python3", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/readyz'); raise SystemExit(c.getresponse().status != 200)"]
CMD ["fera", "serve", "--host", "0.0.0.0", "--port", "8000"]
