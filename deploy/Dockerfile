# From the repository's root: docker build -f deploy/Dockerfile -t decisis .
FROM python:3.13-slim AS build
COPY pyproject.toml README.md LICENSE* /source/
COPY core /source/core
COPY plugins/decisis_plugins /source/plugins/decisis_plugins
RUN python -m venv /opt/decisis && /opt/decisis/bin/pip install --no-cache-dir "/source[opensearch,postgres]"

FROM python:3.13-slim
RUN useradd --uid 10001 --no-create-home --home-dir /var/lib/decisis decisis \
    && install -d -o decisis -g decisis -m 700 /var/lib/decisis
COPY --from=build /opt/decisis /opt/decisis
ENV PATH=/opt/decisis/bin:$PATH DECISIS_HOME=/var/lib/decisis
USER 10001
VOLUME /var/lib/decisis
EXPOSE 8000
HEALTHCHECK --interval=10s --start-period=30s \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/readyz')"]
ENTRYPOINT ["decisis"]
CMD ["serve", "--host", "0.0.0.0"]
