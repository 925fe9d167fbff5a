# One image serves and trains. docs/deploying.md says how to run it.
ARG PYTHON=3.11

FROM python:${PYTHON}-slim AS build
ENV UV_NO_CACHE=1 UV_COMPILE_BYTECODE=1 VIRTUAL_ENV=/opt/earmark
RUN pip install --no-cache-dir "uv>=0.8,<1" && uv venv "$VIRTUAL_ENV"
WORKDIR /src
# The dependencies have their own layer, which a change in the source leaves alone.
# The CPU build of PyTorch is some gigabytes smaller than the default one.
COPY pyproject.toml README.md ./
RUN uv pip install --torch-backend cpu --requirements pyproject.toml
COPY app app
COPY migrations migrations
RUN uv pip install --no-deps .

FROM python:${PYTHON}-slim
RUN useradd --uid 10001 --user-group --no-log-init --home-dir /data earmark \
    && install --directory --owner earmark --group earmark /data
COPY --from=build /opt/earmark /opt/earmark
# On this address the server refuses to start without EARMARK_API_KEY.
ENV PATH=/opt/earmark/bin:$PATH PYTHONUNBUFFERED=1 EARMARK_HOST=0.0.0.0 EARMARK_PORT=8000
USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s CMD ["python", "-c", "import http.client, os, sys; c = http.client.HTTPConnection('127.0.0.1', int(os.environ['EARMARK_PORT']), timeout=4); c.request('GET', '/readyz'); sys.exit(c.getresponse().status != 200)"]
ENTRYPOINT ["earmark"]
CMD ["serve"]
