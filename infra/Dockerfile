# One image for the commands, Ray's nodes and Beam's worker pool. From the project's root:
#   docker build -f infra/Dockerfile -t structsum .

# Any Debian or Ubuntu image will do whose `python` is 3.11 or later and whose `pip` may install.
ARG BASE=python:3.11-slim
FROM $BASE

# KubeRay probes a pod with wget, unless its cluster gives a rayVersion.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends wget \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 10001 structsum

# The dependencies are nearly all of the image, so a change to the source keeps their layer.
COPY pyproject.toml constraints.txt /src/
RUN python -c 'import sys, tomllib; print(*tomllib.load(sys.stdin.buffer)["project"]["dependencies"], sep="\n")' \
        </src/pyproject.toml >/src/requirements.txt \
    && pip install --no-cache-dir -c /src/constraints.txt -r /src/requirements.txt hatchling

COPY README.md LICENSE /src/
COPY structsum /src/structsum
COPY pipelines /src/pipelines
COPY jobs /src/jobs
COPY infra/build_hooks.py /src/infra/

# The build compiles the kernels. Without isolation, it does so with the image's own numba.
RUN NUMBA_CACHE_DIR=/src/cache pip install --no-cache-dir --no-build-isolation \
        -c /src/constraints.txt /src \
    && rm -rf /src

USER 10001
WORKDIR /home/structsum
ENV RAY_USAGE_STATS_ENABLED=0

ENTRYPOINT ["structsum"]
CMD ["--help"]
