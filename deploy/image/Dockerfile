# From the project's folder: docker build -f deploy/image/Dockerfile -t filterd .
FROM python:3.11-slim-bookworm AS base
# numba uses compiled code only on the very CPU that it was made for, unless that is "generic".
ENV PATH=/opt/filterd/bin:$PATH NUMBA_CPU_NAME=generic

FROM base AS build
COPY . /src
RUN python3 -m venv /opt/filterd
RUN pip install --no-cache-dir --constraint /src/constraints.txt /src
RUN NUMBA_CACHE_DIR=/opt/filterd/kernels python /src/deploy/image/compile.py
RUN install -m 644 /src/deploy/image/start.sh /opt/filterd/start.sh

FROM base
COPY --from=build /opt/filterd /opt/filterd
RUN useradd --uid 10001 --no-create-home --shell /usr/sbin/nologin filterd
# A number, so that Kubernetes can tell that it is not root.
USER 10001:10001
ENV NUMBA_CACHE_DIR=/tmp/kernels FILTERD_LISTEN=0.0.0.0:9464
EXPOSE 9464
ENTRYPOINT ["sh", "/opt/filterd/start.sh"]
CMD ["run"]
