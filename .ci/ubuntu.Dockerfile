# Stands in for ubuntu:22.04 on an engine with no network. Its only Python is 3.10, and local files
# take the place of what pip and uv would download. `run` prepares the context.
FROM python:3.11-slim
RUN rm /usr/bin/python3* /usr/local/bin/python* /usr/local/bin/pip*
COPY old /opt/old
COPY wheels /wheels
COPY python.tar.gz /
RUN echo '{"python": {"name": "cpython", "major": 3, "minor": 11, "patch": 0, "os": "linux", \
    "arch": {"family": "'$(uname -m)'"}, "libc": "gnu", "url": "file:///python.tar.gz"}}' >/pythons.json
RUN mkdir /etc/uv && printf '%s\n' 'no-index = true' 'find-links = ["/wheels"]' >/etc/uv/uv.toml
ENV PATH=/opt/old/bin:$PATH UV_PYTHON_DOWNLOADS_JSON_URL=/pythons.json
